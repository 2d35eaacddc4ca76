"""What the owner of a model should hear beside a pass, although the solver is not at fault."""

from typing import Any

from svmcheck.wording import count, label_text


def one_class_only(label: Any, rows: int) -> str:
    return (
        f"It gives all {count(rows, 'training row')} the same class, {label_text(label)}. Its "
        "solver is not to blame, so change the problem: raise C, try another gamma, scale the "
        "features or weight the classes."
    )


def contrary_probabilities(contrary: int, rows: int) -> str:
    return (
        f"Its probabilities favour another class than it predicts on {contrary:,} of "
        f"{count(rows, 'training row')} tried. They are fitted apart from the SVM, and the pass "
        "does not cover them. Take classes from the labels or from the probabilities, not both."
    )
