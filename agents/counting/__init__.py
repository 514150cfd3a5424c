"""The parts of the count role."""
