"""Topics, their settings, and the clients that reach them."""
