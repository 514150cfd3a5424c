"""Put weighed tips in order."""
