"""Where a character's lips, eyes and head are, and what its controls do to them."""
