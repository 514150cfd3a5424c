"""The model in memory, and what it says of phrases and tips."""
