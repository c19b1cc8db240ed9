"""Dice games whose state graphs are built without a walk of the rules."""
