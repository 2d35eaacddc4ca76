"""Case files: a problem and a solution as JSON."""

import json
import math
import re
from decimal import Context, Decimal
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.model import strict_json
from svmcheck.model.arrays import Matrix, as_floats, as_matrix, as_vector
from svmcheck.model.case_keys import notes_on_keys
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, Output
from svmcheck.model.kernel import PARAMETERS, CallableKernel, Kernel, settings_of
from svmcheck.model.problem import Problem, arguments_of, changed, form_of
from svmcheck.model.samples import Samples
from svmcheck.model.solution import Solution, amended, multipliers_of, samples_of, settled
from svmcheck.model.strict_json import FORMAT_VERSION, read_saved, require_known_version

_OPTIONAL_SETTINGS = ("loss", "intercept", "intercept_scaling", "sample_weight")
_FORM = ("kind", "epsilon", "nu")
_COEFFICIENTS = ("alpha", "w", "b", "dual_coef", "support")
_REQUIRED = ("X", "problem", "solution", "name")
_STAND_ALONE = ("alpha", "dual_coef", "w", "decision_function", "predict")


def load_case(path: FilePath) -> tuple[Problem, Solution]:
    """Read a case file, which holds one problem and one solution as JSON.

    Args:
        path: The file. docs/reference/files.md lists its keys.

    Returns:
        The `Problem` and the `Solution`, ready for `check`. Multipliers come back as ``alpha`` for
        every row. A case does not store ``assume_psd``: give that to `check`.

    Raises:
        InputError: The file is unreadable, or a key is missing, repeated, misspelt, misplaced or
            another library's word for a known one. The message names the right key. Keys of your
            own, such as any that starts with ``own_``, are allowed. `check` lists in a note those
            inside the problem or the solution.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "case.json")
    ...     _ = path.write_text(
    ...         '{"X": [[0], [1]], "y": [0, 1], "problem": {"C": 10}, "solution": {"w": [2]}}'
    ...     )
    ...     problem, solution = load_case(path)
    >>> problem.C, solution.w
    (10.0, array([2.]))
    """
    return read_saved(path, parse_case, "a case file")


def save_case(path: FilePath, problem: Problem, solution: Solution) -> None:
    """Write a problem and a solution as a case file, for `load_case` or ``svmcheck check``.

    Args:
        path: The file. One that exists is replaced only if it is a case file, or empty.
        problem: It is saved with all its data. A callable kernel is saved as its matrix.
        solution: Multipliers are saved for every row, and an exact `Optimum` is rounded to float64.
            A ``decision_function`` or ``predict`` is saved as the values that it gave, so the case
            can be checked without the solver.

    Raises:
        InputError: The solution does not suit the problem, or the file cannot be written.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "case.json")
    ...     save_case(path, Problem([[0], [1]], ["no", "yes"]), Solution(alpha=[1, 1], b=-0.5))
    ...     print(json.loads(path.read_text())["solution"])
    {'alpha': [1.0, 1.0], 'w': None, 'b': -0.5}
    """
    write_case_text(path, _case_text(problem, solution) + "\n")


def write_case_text(path: FilePath, text: str) -> None:
    """`save_case`, for a case that is already JSON."""
    CASE.write(path, text)


def _is_case(path: Path, head: bytes) -> bool:
    """Whether it opens as one. Most other files are told from their start, and are not read."""
    try:
        return bool(
            re.match(rb"(\xef\xbb\xbf)?\s*\{", head)
            and not _is_proof(path, head)
            and load_case(path)
        )
    except InputError:
        return False


def _is_proof(_: Path, head: bytes) -> bool:
    return bool(re.match(rb'\{"format_version": \d+, "proof": \{"version"', head))


CASE = Output("a case file", _is_case)
PROOF = Output("a proof file", _is_proof)


def case_of(problem: Problem, solution: Solution) -> dict[str, Any]:
    """What `save_case` writes, as plain lists, numbers and strings."""
    return dict(json.loads(_case_text(problem, solution)))


def _case_text(problem: Problem, solution: Solution) -> str:
    return strict_json.dumps(case_content(problem, settled(problem, solution)))


def parse_case(case: Any) -> tuple[Problem, Solution]:
    """The problem and the settled solution in the content of a case file."""
    _require_keys(case, "A case file", ())
    require_known_version(case.get("format_version", 1))
    if "X" not in case and case.keys() >= {"format_version", "kind"}:
        raise InputError("This is a saved result, not a case file. Give it to svmcheck report.")
    case = _without_empty(case)
    notes = notes_on_keys(case)
    _require_keys(case, "A case file", ("X", "problem", "solution"))
    problem = _problem(_table_from_json(case["X"]), case.get("y"), case["problem"])
    solution = _solution(case["solution"], problem)
    return problem, amended(settled(problem, solution), _notes=notes)


def problem_as_case(problem: Problem) -> dict[str, Any]:
    """The keys of a case file that state the problem. They hold no arrays, so cases compare."""
    if isinstance(problem.kernel, CallableKernel):
        problem = changed(problem, X=problem.kernel(problem.X, problem.X), kernel="precomputed")
    arguments = arguments_of(problem) | {"sample_weight": problem.sample_weight.tolist()}
    return {
        "X": _table_to_json(problem.X),
        "y": arguments["y"].tolist(),
        "problem": {
            "C": None if problem.C == math.inf else problem.C,
            "kernel": settings_of(problem.kernel),
            **{key: arguments[key] for key in _OPTIONAL_SETTINGS},
            **form_of(problem),
        },
    }


def case_content(problem: Problem, solution: Solution) -> dict[str, Any]:
    """The same for a settled solution, with its arrays as they are."""
    parts: dict[str, Any] = {"alpha": multipliers_of(solution), "w": solution.w, "b": solution.b}
    for key, samples in zip(("decision_function", "predict"), samples_of(solution), strict=True):
        if samples is not None:
            parts[key] = _samples_to_json(samples)
    return {"format_version": FORMAT_VERSION, **problem_as_case(problem), "solution": parts}


def _without_empty(value: Any, depth: int = 3) -> Any:
    """MATLAB and R write [] for a value that is absent. A model may also have no support vector."""
    if not (isinstance(value, dict) and depth) or "shape" in value:
        return value
    entries = ((key, entry) for key, entry in value.items() if entry != [] or key in _REQUIRED)
    kept = {key: _without_empty(entry, depth - 1) for key, entry in entries}
    no_vectors = [] in (value.get("alpha"), value.get("dual_coef"))
    stated = any(kept.get(key) is not None for key in _STAND_ALONE)
    return kept | {"alpha": []} if no_vectors and not stated else kept


def _problem(X: Any, y: Any, settings: Any) -> Problem:
    _require_keys(settings, '"problem"', ())
    stated = {key: value for key, value in settings.items() if value is not None}
    if "nu" in stated and stated.get("kind") != "regression":  # there C is only a scale
        settings = stated = {"C": 1.0} | stated
    if "C" not in settings:
        raise InputError('"problem" has no "C". Give a number, or null for a hard margin.')
    if isinstance(settings["C"], str):
        raise InputError("C must be a number without quotes, or null for a hard margin.")
    options = {key: stated[key] for key in (*_OPTIONAL_SETTINGS, *_FORM) if key in stated}
    kernel = _kernel(stated.get("kernel", "linear"))
    return Problem(X, y, C=stated.get("C", math.inf), kernel=kernel, **options)


def _kernel(value: Any) -> Kernel:
    if isinstance(value, str):
        if PARAMETERS.get(value):
            keys = "".join(f', "{key}": ...' for key in PARAMETERS[value])
            raise InputError(f'This kernel has parameters: write {{"name": "{value}"{keys}}}.')
        return Kernel(value)
    _require_keys(value, '"kernel"', ("name",))
    stated = {key: value[key] for key in ("gamma", "degree", "coef0") if value.get(key) is not None}
    return Kernel(value["name"], **stated)


def _solution(parts: Any, problem: Problem) -> Solution:
    _require_keys(parts, '"solution"', ())
    width, signs = problem.X.shape[1], problem.kind != "regression"
    return Solution(
        **{key: _ratios_rounded(parts.get(key)) for key in _COEFFICIENTS},
        support_vectors=_table_from_json(parts.get("support_vectors"), width),
        decision_function=_samples_from_json(parts, "decision_function", width),
        predict=_samples_from_json(parts, "predict", width, signs=signs),
    )


def _ratios_rounded(value: Any) -> Any:
    """A proof holds an exact optimum as "p/q" where no floats would do."""
    if isinstance(value, list):
        return [_ratios_rounded(item) if isinstance(item, str) else item for item in value]
    if isinstance(value, str) and (ratio := re.fullmatch(r"(-?[0-9]+)/([1-9][0-9]*)", value)):
        return float(Context(traps=[]).divide(Decimal(ratio[1]), Decimal(ratio[2])))
    return value


def _samples_to_json(samples: Samples) -> dict[str, Any]:
    if not samples.probes.shape[0]:
        return {"training": samples.training}
    probes = _table_to_json(samples.probes)
    return {"training": samples.training, "probes": probes, "at_probes": samples.at_probes}


def _samples_from_json(parts: dict[str, Any], name: str, width: int, signs: bool = False) -> Any:
    if not isinstance(value := parts.get(name), dict):
        return value
    probed = value.get("probes") is not None or value.get("at_probes") is not None
    keys = ("training", "probes", "at_probes") if probed else ("training",)
    _require_keys(value, f'"{name}"', keys)
    probes: Matrix = np.empty((0, 0))
    if probed:
        probes = as_matrix(_table_from_json(value["probes"], width), "probes")
    at_probes = as_vector(value["at_probes"] if probed else [], "at_probes")
    if len(at_probes) != probes.shape[0]:
        raise InputError(
            f'"{name}" has {probes.shape[0]} rows in "probes", but {len(at_probes)} values in '
            '"at_probes". Give one value for each row.'
        )
    values = np.concatenate([as_vector(value["training"], "training"), at_probes])
    if signs and not np.array_equal(values, np.sign(values), equal_nan=True):
        raise InputError('The "training" and "at_probes" of "predict" must be −1, 0 or 1.')
    return Samples(values, probes)


def _table_to_json(X: Matrix) -> Any:
    if isinstance(X, np.ndarray):
        return X.tolist()
    entries = X.tocoo()
    parts = {"shape": X.shape, "rows": entries.row, "columns": entries.col, "values": entries.data}
    return {key: np.asarray(part).tolist() for key, part in parts.items()}


def _table_from_json(value: Any, width: int = 1) -> Any:
    """MATLAB writes a table of one column, or of one row, as a flat list."""
    if not isinstance(value, dict):
        flat = _listed(value)
        if not (flat and all(isinstance(entry, int | float) for entry in flat)):
            return value
        return [[entry] for entry in flat] if width == 1 else [flat]
    _require_keys(value, 'A sparse "X"', ("shape", "rows", "columns", "values"))
    try:
        indices = (_listed(value["rows"]), _listed(value["columns"]))
        if not all(isinstance(index, int) for axis in indices for index in axis):
            raise TypeError("rows and columns must be whole numbers")
        values = as_floats(_listed(value["values"]), "values")
        return sparse.coo_array((values, indices), shape=tuple(value["shape"]))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f'The sparse "X" is inconsistent: {error}.') from None


def _listed(value: Any) -> list[Any]:
    """MATLAB has no list of one number."""
    return value if isinstance(value, list) else [value]


def _require_keys(value: Any, name: str, keys: tuple[str, ...]) -> None:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a JSON object, not {value!r:.40}.")
    for key in keys:
        if key not in value:
            raise InputError(f'{name} needs the keys {", ".join(keys)}; "{key}" is missing.')
