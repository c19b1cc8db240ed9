"""Plain data that the solver and the verifier both read."""
