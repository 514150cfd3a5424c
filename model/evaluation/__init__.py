"""Measure a model against a user's own data."""
