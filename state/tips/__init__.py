"""Stored tips and venues."""
