"""The error for bad input."""


class InputError(ValueError):
    """An argument or a file cannot be used. The message names the cause and the remedy.

    >>> from svmcheck import Problem
    >>> try:
    ...     Problem([[0], [1]], [-1, 1], C=-1)
    ... except InputError as error:
    ...     print(error)
    C must be positive, or infinite for a hard margin, not -1.
    """
