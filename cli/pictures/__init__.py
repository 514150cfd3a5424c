"""Phrases' weeks and years, drawn in a terminal or to a file."""
