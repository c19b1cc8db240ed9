"""Push/fold hold'em."""
