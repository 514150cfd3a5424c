"""Whether a tip recommends a venue, warns against it, or only informs."""
