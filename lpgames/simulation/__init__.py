"""Play games out by their rules, to referee them or to estimate a value."""
