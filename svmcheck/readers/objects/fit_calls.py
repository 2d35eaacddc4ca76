"""What an intercepted call of an estimator's fit shows: its data, and where it was made."""

import copy
import inspect
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from svmcheck.runtime.interception import Call

_GO_BETWEENS = {"sklearn", "sklearnex", "onedal", "imblearn", "joblib", "svmcheck", "contextlib"}


class Given(NamedTuple):
    X: Any
    y: Any
    sample_weight: Any


class Origin(NamedTuple):
    """``within`` names the estimators and functions that led to a fit, the innermost first."""

    fold: str | None = None
    within: tuple[str, ...] = ()
    line: str | None = None

    def __str__(self) -> str:
        within = " ".join(f"in {name}" for name in self.within)
        return ", ".join(filter(None, [self.fold, within, self.line and f"at {self.line}"]))


def given_to(call: Call, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Given:
    """A pipeline takes the weights under the name of a step."""
    signature = inspect.signature(getattr(*call.method))
    named = {**signature.bind_partial(call.target, *args, **kwargs).arguments, **kwargs}
    X, y, *_ = *(named.get(name) for name in list(signature.parameters)[1:3]), None
    weights = (value for name, value in named.items() if name.endswith("sample_weight"))
    return Given(X, y, next(weights, None))


def as_instance_of(cls: type, model: Any) -> Any:
    """The same fitted state, without the methods that a subclass or the object itself has added."""
    plain: Any = object.__new__(cls)
    state = vars(model).items()
    vars(plain).update({k: v for k, v in state if not inspect.isroutine(getattr(cls, k, None))})
    return plain


def settings_of(model: Any) -> str:
    """Its class and what is not a default. The seed is left out: each member has its own."""
    from sklearn import config_context

    unseeded = copy.copy(model)
    unseeded.random_state = None
    with config_context(print_changed_only=True):
        return re.sub(r" at 0x\w+", "", " ".join(repr(unseeded).split()))


def origin_of(model: Any, outer: Origin | None = None) -> Origin:
    """From the stack. A worker's ends at the frame that holds ``outer`` as its ``origin``."""
    fold, line, within, entry = None, None, {id(model): ""}, None
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        module, code = frame.f_globals.get("__name__", ""), frame.f_code
        # Before Python 3.13, a look at a frame's locals keeps them alive for as long as it runs.
        between = module.partition(".")[0] in _GO_BETWEENS and ".test" not in module
        method = code.co_varnames[:1] == ("self",) and code.co_name.lstrip("_").startswith("fit")
        local = frame.f_locals if between or method else {}
        owner = local.get("self")
        if outer is not None and local.get("origin") is outer:
            break
        if "fit" in code.co_name and hasattr(type(owner), "get_params"):
            within.setdefault(id(owner), type(owner).__name__)
        elif module.startswith("sklearn.model_selection._") and code.co_name[0] not in "_<":
            entry = code.co_name if owner is None else entry  # such as cross_val_score
        elif not between:
            line = line or f"{Path(code.co_filename).name}:{frame.f_lineno}"
        if between and (split := local.get("split_progress")):
            fold = fold or f"fold {split[0] + 1} of {split[1]}"
        frame = frame.f_back
    outer = outer or Origin()
    names = *filter(None, [*within.values(), entry]), *outer.within
    return Origin(fold or outer.fold, names, line or outer.line)
