"""Test any solver against the theory, on generated data."""
