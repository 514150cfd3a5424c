"""What the `demo` command runs and streams."""
