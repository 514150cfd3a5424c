"""Local time, and its hour of the week and week of the year."""
