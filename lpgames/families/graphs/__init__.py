"""Games with nothing hidden, as a graph of states."""
