"""What every role runs on: its process, its Faust app and its settings."""
