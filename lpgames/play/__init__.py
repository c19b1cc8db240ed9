"""Games between people and computer players: `play` and `match`."""
