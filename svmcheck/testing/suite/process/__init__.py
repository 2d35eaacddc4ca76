"""Run a solver, or a program, where its crashes, hangs and prints cannot reach the suite."""
