"""Solvers, which only propose: `solve` certifies each answer with the checks."""
