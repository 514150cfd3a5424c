"""The counts of ranges of records, which never change."""
