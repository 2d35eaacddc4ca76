"""Grading a class: the suite on each submission, with partial credit."""
