"""Tables, notes and pictures."""
