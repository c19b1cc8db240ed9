"""A table's values and play, by the game's own states."""
