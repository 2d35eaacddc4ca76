"""Training data as people save it."""
