"""In which weeks of the year, and where, a phrase is in season."""
