"""The problems that a solver is given: what it covers, the families, and their right answers."""
