"""RocksDB tables and stored formats."""
