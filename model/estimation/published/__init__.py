"""The rows of a model, as they are stored and sent."""
