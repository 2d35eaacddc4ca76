"""The claims of the theory, their counterexamples, and leave-one-out."""
