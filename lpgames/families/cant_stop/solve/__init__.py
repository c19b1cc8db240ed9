"""Can't Stop, solved anchor by anchor.

An anchor is a position at the start of a turn. Alone, its value depends only on the steps that
remain in each column, so this package names an anchor by those, and a column by its index from 0.
"""
