"""Keep what has been read from tips, in bounded memory."""
