"""Shows the right venue tip at the right time."""
