"""How useful a tip is to anyone, at any time."""
