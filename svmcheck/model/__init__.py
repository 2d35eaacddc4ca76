"""Problems, kernels and solutions: immutable, and validated once."""
