"""What is known of phrases before any shout."""
