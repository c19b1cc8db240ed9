"""One folder for each family of games: its methods, its verifier and its views."""
