"""Solvers, which only propose. `solve` accepts an answer by the bounds that it proves."""
