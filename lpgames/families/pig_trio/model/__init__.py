"""The data that passes between the solver and the verifier."""
