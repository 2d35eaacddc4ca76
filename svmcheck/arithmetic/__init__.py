"""Scores with their rounding error, in float64 and in the precisions above it."""
