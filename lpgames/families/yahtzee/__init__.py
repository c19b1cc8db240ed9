"""Solitaire Yahtzee."""
