"""`check` and `audit`: from a model to a result that says what was found."""
