"""A data folder, and backups of it."""
