"""Search for games that are too large to list."""
