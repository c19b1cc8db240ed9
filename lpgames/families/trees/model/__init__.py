"""What the solvers and the verifiers share: plain data, and checks of the protocol."""
