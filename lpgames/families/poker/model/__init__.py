"""The data that passes between the solvers and the verifier."""
