"""Choose and order a venue's tips for one user at one time."""
