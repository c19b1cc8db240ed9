"""Graph search and linear algebra on sparse decision processes. Nothing here knows of games."""
