"""What duality proves about the optimum, from any candidate."""
