"""The default method: count voices, compare with common words, shrink towards shared shapes."""
