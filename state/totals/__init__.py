"""The sum of all segments, from which a model is estimated."""
