"""The messages that users send and get, and their schemas."""
