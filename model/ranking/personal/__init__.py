"""How well tips suit one user."""
