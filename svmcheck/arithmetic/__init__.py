"""Scores with their rounding error, in float64 and in the precisions above it.

Every bound assumes that
- arithmetic is IEEE 754, rounded to nearest. Underflow is allowed for, and overflow proves nothing;
- BLAS forms a dot product as a sum of products, in any order, fused or not (unlike Strassen);
- LAPACK factors and solves triangular blocks by substitution. Only Rump's bound needs that;
- exp, tanh and powers err by at most LIBM_ROUNDINGS, and the square root is correctly rounded;
- a callable kernel gives the same value for the same two rows each time;
- the problem is the one that its float64 values state exactly, but ν is its shortest decimal.
"""
