"""From shouts to exact counts of phrases."""
