"""Pure logic: no Kafka, no RocksDB, no wall clock."""
