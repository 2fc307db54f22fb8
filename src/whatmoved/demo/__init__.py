"""A generated street with known answers."""
