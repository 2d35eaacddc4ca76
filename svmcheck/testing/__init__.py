"""Generated problems, and the runners that check claims and solvers on them."""
