"""Read files as people have them."""
