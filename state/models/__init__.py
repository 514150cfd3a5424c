"""Model versions as records."""
