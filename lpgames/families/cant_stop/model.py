"""What the solvers and the verifier agree on beyond the rules."""

TIE = 1e-14
"""Of two actions that differ by less, the one that the rules list first is played."""
