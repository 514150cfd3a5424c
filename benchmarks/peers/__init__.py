"""Other stream processors, doing the product's counting job."""
