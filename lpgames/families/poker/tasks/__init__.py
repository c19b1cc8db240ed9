"""Jobs that need both the solver and the verifier."""
