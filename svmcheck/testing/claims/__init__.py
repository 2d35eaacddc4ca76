"""Run the claims of the theory on generated data."""
