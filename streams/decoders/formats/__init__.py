"""From the bytes of a record to a mapping: JSON, and the formats of a schema registry."""
