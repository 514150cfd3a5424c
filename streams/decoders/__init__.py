"""From a record of any shape to a shout."""
