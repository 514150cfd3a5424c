"""Find the fields of a shout, a tip or a venue in mappings of any shape."""
