"""The claims of the theory and their counterexamples, checked in rational arithmetic."""
