"""The settings that are stored in a deployment."""
