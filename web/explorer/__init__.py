"""A read-only page for looking at a model."""
