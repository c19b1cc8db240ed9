"""The jobs that need both a solver and the verifier."""
