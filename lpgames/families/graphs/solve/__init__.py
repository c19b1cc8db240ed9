"""Forms and solvers. They propose answers, and import nothing from the verifier."""
