"""The Faust apps: count, refresh and score."""
