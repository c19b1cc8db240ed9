"""Linear programs, pivoting and Markov chains. Nothing here knows of a game."""
