"""Residuals, rigorous bounds and the verdict. Nothing here imports a solver."""
