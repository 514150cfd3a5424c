"""A single-node Apache Kafka, for development and tests."""
