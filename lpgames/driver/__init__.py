"""The way in for every game: choose a family and a method, check the answer, and give it back."""
