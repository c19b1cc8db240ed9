"""Near-perfect play on the official board: a fitted value, and one exact turn on top of it.

Everything here is a *cost* to a player whose turn has just ended: alone, the turns still needed;
in a duel, the chance of losing.
"""
