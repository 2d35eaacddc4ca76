"""The keys of a case file, and what people write in their place.

A key that is not read leaves a default in force, and so can change the verdict. One that was meant
to be read is therefore refused. Any other is the user's own.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from svmcheck.model.errors import InputError

TOP, PROBLEM, KERNEL, SOLUTION = "the top level", '"problem"', '"kernel"', '"solution"'
SAMPLES, TABLE = "a sampled output", "a sparse table"

KEYS = {
    TOP: "format_version X y problem solution",
    PROBLEM: "C kernel loss intercept intercept_scaling sample_weight kind epsilon nu",
    KERNEL: "name gamma degree coef0",
    SOLUTION: "alpha w b dual_coef support support_vectors decision_function predict",
    SAMPLES: "training probes at_probes",
    TABLE: "shape rows columns values",
}

_NESTED = {
    TOP: {"X": TABLE, "problem": PROBLEM, "solution": SOLUTION},
    PROBLEM: {"kernel": KERNEL},
    SOLUTION: {"support_vectors": TABLE, "decision_function": SAMPLES, "predict": SAMPLES},
    SAMPLES: {"probes": TABLE},
}

_EVERYDAY = ("name", "training", *KEYS[TABLE].split())
"""Keys that are also plain words, and so the user's own outside their place."""

_FILLED_IN = ("b", "C", "gamma")
"""The numbers that are found or assumed if they are absent."""

_OWN = re.compile(r"(n_|num_|n[A-Z])..+|score|height|logs|probs|proof|parts|failure")
"""Counts and words that only resemble a key, and the keys that svmcheck itself adds."""

_ORNAMENTS = re.compile(
    r"^(svm|model|final|fitted|learned|optimal|opt|best)|(value|val|term|vector|star|opt|hat)$"
)
"""What leaves the meaning of a word alone, as in final_bias and b_star."""


_WORDS = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")


class _Synonyms(NamedTuple):
    """Other words for a key. Those in ``here`` mean it only in the key's own place."""

    place: str
    key: str
    anywhere: str = ""
    here: str = ""
    caution: str = ""


_PER_ROW = "It takes one weight for each row: multiply in the weight of the row's class."
_FROM_0 = "It takes indices from 0, where R, MATLAB and LIBSVM count from 1."
_SYNONYMS = (
    _Synonyms(TOP, "X", here="data features inputs samples points X_train train_X"),
    _Synonyms(TOP, "y", here="label target classes response outputs y_train train_y"),
    _Synonyms(TOP, "problem", here="param parameter hyperparameter setting option config"),
    _Synonyms(TOP, "solution", here="model result fit answer sol"),
    _Synonyms(PROBLEM, "C", "cost box_constraint", "C_value price"),
    _Synonyms(
        PROBLEM,
        "C",
        "lambda λ reg_param",
        "lam reg regularization penalty",
        "The objective is ½‖w‖² + C·Σ loss, so ½λ‖w‖² + the mean loss of n rows has C = 1/(λn).",
    ),
    _Synonyms(PROBLEM, "C", "hard_margin", "hard", "A hard margin is null."),
    _Synonyms(PROBLEM, "kernel", "kernel_type kernel_name kernel_function kernelf", "kern"),
    _Synonyms(
        PROBLEM,
        "kernel",
        "kernel_param kernel_parameter kernel_args kpar",
        caution='Its parameters stand beside its name, as in {"name": "rbf", "gamma": 0.5}.',
    ),
    _Synonyms(PROBLEM, "loss", "loss_function loss_type", "loss_fn squared squared_hinge hinge"),
    _Synonyms(
        PROBLEM,
        "intercept",
        "fit_intercept fit_bias use_bias with_bias has_bias no_bias use_intercept with_intercept "
        "has_intercept no_intercept penalize_intercept penalize_bias",
        "bias offset",
        'It is "free", "none" or "penalized". The fitted number is "b" in "solution".',
    ),
    _Synonyms(PROBLEM, "intercept_scaling", "intercept_scale bias_scale bias_scaling"),
    _Synonyms(PROBLEM, "sample_weight", "instance_weight case_weight row_weight sample_wt", "sw"),
    _Synonyms(
        PROBLEM,
        "sample_weight",
        "weight observation_weight",
        caution='It has one weight for each row. Those of the features are "w" in "solution".',
    ),
    _Synonyms(PROBLEM, "sample_weight", "class_weight weight_label", "wi balanced prior", _PER_ROW),
    _Synonyms(
        PROBLEM,
        "kind",
        "svm_type problem_type",
        "type task mode regression one_class",
        'It is "classification", "regression" or "one_class".',
    ),
    _Synonyms(
        PROBLEM,
        "epsilon",
        "eps ε svr_epsilon",
        "p tube",
        "It is the half-width of a regression's tube, not a solver's stopping tolerance.",
    ),
    _Synonyms(PROBLEM, "nu", "ν", "outlier_fraction"),
    _Synonyms(KERNEL, "name", here="type kind kernel function kernel_type kernel_function"),
    _Synonyms(KERNEL, "gamma", "γ kernel_gamma", "g"),
    _Synonyms(
        KERNEL,
        "gamma",
        "sigma σ sigma2 bandwidth length_scale kernel_width",
        "width variance",
        "The rbf kernel is exp(−gamma·‖x − v‖²), so a width σ gives gamma = 1/(2σ²). Only "
        "kernlab's sigma is gamma itself.",
    ),
    _Synonyms(
        KERNEL,
        "gamma",
        "kernel_scale",
        "scale",
        "MATLAB's KernelScale s gives gamma = 1/s². kernlab's scale is gamma itself.",
    ),
    _Synonyms(KERNEL, "degree", "polynomial_order poly_degree", "d p q deg order power exponent"),
    _Synonyms(KERNEL, "coef0", "coeff0", "c c0 r coef offset constant const bias intercept"),
    _Synonyms(
        KERNEL,
        "gamma",
        here="param parameter kpar args",
        caution='Each parameter stands beside "name", and so do "degree" and "coef0".',
    ),
    _Synonyms(
        SOLUTION,
        "alpha",
        "α alfa multiplier lagrange_multiplier",
        "a lambda dual dual_var dual_variable lagrange",
        'Multipliers that carry the sign of their label are "dual_coef".',
    ),
    _Synonyms(
        SOLUTION,
        "alpha",
        "alpha_star alpha_plus alpha_minus",
        caution="It takes both multipliers of a regression, as the two lists [α, α*].",
    ),
    _Synonyms(
        SOLUTION,
        "w",
        "coef coeff coefficient weight_vector",
        "weight beta theta normal",
        'It has one entry for each feature. Those of the support vectors are "dual_coef".',
    ),
    _Synonyms(
        SOLUTION,
        "b",
        "bias biases bias_term intercept_term b0 w0 beta0",
        "intercept icpt offset constant const theta0",
    ),
    _Synonyms(
        SOLUTION, "b", "rho ρ", "threshold", "It is added in f = w·x + b, so b = −rho of LIBSVM."
    ),
    _Synonyms(
        SOLUTION, "dual_coef", "sv_coef dual_coeff dual_coefficient alpha_y y_alpha signed_alpha"
    ),
    _Synonyms(
        SOLUTION,
        "support",
        "sv_indices sv_index sv_idx support_indices support_index support_idx alphaindex "
        "support_vector_indices is_support_vector",
        "index indices idx",
        _FROM_0,
    ),
    _Synonyms(SOLUTION, "support_vectors", "SV", "vectors xmatrix"),
    _Synonyms(
        SOLUTION, "decision_function", "decision_value dec_values", "decision scores f outputs"
    ),
    _Synonyms(
        SOLUTION,
        "predict",
        here="prediction predicted predicted_label pred y_pred y_hat fitted label",
        caution="It holds what the model predicts for the training rows.",
    ),
    _Synonyms(SAMPLES, "training", here="train values scores labels"),
    _Synonyms(SAMPLES, "probes", here="X X_test test points rows"),
    _Synonyms(SAMPLES, "at_probes", "probe_values probe_scores probe_labels", "y_test at_test"),
    _Synonyms(TABLE, "shape", here="size dim dimension"),
    _Synonyms(TABLE, "rows", here="i row_indices", caution=_FROM_0),
    _Synonyms(TABLE, "rows", here="indptr", caution="It has the row of each entry, as in COO."),
    _Synonyms(TABLE, "columns", here="j col indices col_indices", caution=_FROM_0),
    _Synonyms(TABLE, "values", here="data x v val entries"),
)

# The fewest letters in which a slip is taken for one. Shorter words turn into other words, as
# "beta" does into "meta", so the less likely a meaning is, the more letters it takes.
_OWN_PLACE_LETTERS, _OTHER_PLACE_LETTERS, _SYNONYM_LETTERS = 4, 5, 6
_TWO_SLIP_LETTERS = 9
_KEYS_SHOWN = 30  # all the settings of an estimator, and still a short paragraph


def notes_on_keys(case: dict[str, Any]) -> tuple[str, ...]:
    """Refuse a mistaken key at any level, and list the user's own below the top."""
    inner = [path for path in _own_keys(case, TOP) if len(path) > 1]
    shown = ", ".join(f"{'.'.join(path):.60}" for path in inner[:_KEYS_SHOWN])
    more = f" and {len(inner) - _KEYS_SHOWN:,} more" * (len(inner) > _KEYS_SHOWN)
    return (f"These keys of the case file were not read: {shown}{more}.",) if inner else ()


def _own_keys(entries: dict[str, Any], place: str) -> Iterator[tuple[str, ...]]:
    unknown = [key for key in entries if key not in KEYS[place].split()]
    if place in (TOP, SAMPLES, TABLE) and len(unknown) == len(entries):
        return  # something else altogether, which the reader refuses for the keys that it lacks
    for key in unknown:
        if remedy := _remedy(key, place, entries):
            raise InputError(
                f'"{key:.40}" in {place} would not be read. {remedy} '
                f'If the key is your own, call it "own_{key:.40}".'
            )
        yield (key,)
    for key, inner in _NESTED.get(place, {}).items():
        if isinstance(entries.get(key), dict):
            yield from ((key, *path) for path in _own_keys(entries[key], inner))


def _remedy(key: str, place: str, entries: dict[str, Any]) -> str | None:
    word = _plain(key)
    if _resembles(word, "assumepsd", _OTHER_PLACE_LETTERS):
        return (
            "Only whoever runs the check can vouch for the kernel: pass --assume-psd, or "
            "assume_psd=True to check."
        )
    if _OWN.fullmatch(key):
        return None
    meanings = list(_meanings(place, entries))
    exact = (meant for name, _, meant in meanings if word in (name, f"{name}s"))
    near = (meant for name, letters, meant in meanings if _resembles(word, name, letters))
    bare = _ORNAMENTS.sub("", word) if place != TOP else word  # there y_hat is the user's own
    ornate = (meant for name, _, meant in meanings if meant.place == place and name == bare)
    if (meant := next(chain(exact, near, ornate, _stand_ins(key, place, entries)), None)) is None:
        return None
    where = "" if meant.place == place else f" in {meant.place}"
    return f'Write "{meant.key}"{where}. {meant.caution}'.rstrip()


def _stand_ins(key: str, place: str, entries: dict[str, Any]) -> Iterator[_Synonyms]:
    """For an absent number less will do: one word of several, as in bias_avg, or any slip."""
    words = [_plain(word) for word in _WORDS.findall(key)]
    for row in _SYNONYMS if words[:1] != ["own"] else ():
        if row.place == place and row.key in _FILLED_IN and row.key not in entries:
            for name in map(_plain, (row.key, *row.anywhere.split())):
                if name in words or _resembles(_plain(key), name, _OWN_PLACE_LETTERS):
                    yield row


def _meanings(place: str, entries: dict[str, Any]) -> Iterator[tuple[str, int, _Synonyms]]:
    """What a word may stand for in this place, likeliest first, with the letters a slip takes."""
    for key in KEYS[place].split():
        yield _plain(key), _OWN_PLACE_LETTERS, _Synonyms(place, key)
    for row in _SYNONYMS:
        # These keys have no default, so beside one of them "data" or "model" is no stand-in.
        if row.place == place and not (place in (TOP, TABLE) and row.key in entries):
            for name in (*row.anywhere.split(), *row.here.split()):
                yield _plain(name), _SYNONYM_LETTERS, row
    for home, keys in KEYS.items():
        for key in keys.split():
            if key not in _EVERYDAY:
                yield _plain(key), _OTHER_PLACE_LETTERS, _Synonyms(home, key)
    for row in _SYNONYMS:
        for name in row.anywhere.split():
            yield _plain(name), _SYNONYM_LETTERS, row


def _plain(key: str) -> str:
    """Without what styles of naming differ in: case, underscores, dots and spaces."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", key).casefold()))


def _resembles(word: str, name: str, letters: int) -> bool:
    shuffled = len(name) >= _OWN_PLACE_LETTERS and sorted(word) == sorted(name)
    slips = (len(name) >= letters) + (len(name) >= _TWO_SLIP_LETTERS)
    return shuffled or _within(word, name, slips)


def _within(a: str, b: str, slips: int) -> bool:
    """Whether so many letters added, dropped or changed can turn a into b."""
    if a and a[:1] == b[:1]:
        return _within(a[1:], b[1:], slips)
    if a == b or not slips:
        return a == b
    return any(_within(a[i:], b[j:], slips - 1) for i, j in ((1, 0), (0, 1), (1, 1)))
