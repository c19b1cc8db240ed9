"""Payoff tables and game trees."""
