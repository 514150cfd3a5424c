"""Messages, topics, files and Kafka clients."""
