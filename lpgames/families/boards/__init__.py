"""Board games that are proven by search."""
