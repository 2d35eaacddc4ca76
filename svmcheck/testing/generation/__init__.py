"""How the problems of `svmcheck.strategies` are constructed."""
