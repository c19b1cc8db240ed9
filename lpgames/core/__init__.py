"""What solvers and verifiers both trust: rules, traits, numbers, claims and results."""
