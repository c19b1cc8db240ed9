"""The checks. They read the rules for themselves, and import nothing from the solvers."""
