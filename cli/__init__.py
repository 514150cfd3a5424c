"""The `timely-tips` command."""
