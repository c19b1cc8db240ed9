"""Poker for two: a betting tree over two lists of hands."""
