"""Write model versions to Kafka, and follow them."""
