"""Seeded data, real LIBSVM models, and f rebuilt from a reading."""

import ctypes
from types import SimpleNamespace

import numpy as np
from scipy import sparse

from svmcheck.readers.data import recognition
from svmcheck.readers.data.record import Wanted
from svmcheck.readers.dispatch import Model
from tests.optional import libsvm
from tests.shared import ROOT

EXAMPLES = ROOT / "examples"


def read_data(path, **wanted):
    return recognition.read_data(path, Wanted(**wanted))


def read_model(model, X, y, stated):
    """The readings with their parts in a list. A lone part's attributes stand beside them."""
    whole = Model(model).read(X, y, stated)
    parts = list(whole.parts)
    lone = vars(parts[0]) | {"notes": whole.notes + parts[0].notes} if len(parts) == 1 else {}
    return SimpleNamespace(**vars(whole) | lone | {"parts": parts})


def outcome(result):
    return result.verdict, result.cause


def blobs(n=40, d=3, labels=(-1, 1), seed=0):
    """Two overlapping classes in turn, with some zeros. The first row has labels[0]."""
    rng = np.random.default_rng(seed)
    side = np.arange(n) % 2
    X = (rng.normal(size=(n, d)) + side[:, None]) * (rng.random((n, d)) < 0.9)
    return X, np.array(labels)[side]


def decision_values(reading):
    problem, solution = reading.problem, reading.solution
    return problem.kernel(problem.X, problem.X) @ (solution.alpha * problem.y) + solution.b


def kkt_violation(reading):
    """The textbook measure: small only if every multiplier is on its own row."""
    problem, alpha = reading.problem, reading.solution.alpha
    margin, bound = problem.y * decision_values(reading), problem.C * problem.sample_weight
    assert ((alpha >= 0) & (alpha <= bound * (1 + 1e-12))).all()
    below_bound = alpha < bound * (1 - 1e-12)
    return max(np.max(1 - margin[below_bound], initial=0), np.max(margin[alpha > 0] - 1, initial=0))


def as_dicts(X, first=1):
    """Rows as LIBSVM takes them, with every zero spelt out."""
    return [dict(enumerate(row, first)) for row in X.tolist()]


def train(path, X, y, options=""):
    """Train the real LIBSVM on a table or on dicts, save the model, and return it."""
    rows = sparse.csr_matrix(X) if isinstance(X, np.ndarray) else X
    problem = libsvm().svm_problem(np.asarray(y, dtype=float), rows, isKernel="-t 4" in options)
    ctypes.CDLL(None).srand(1)  # LIBSVM draws its folds from C's generator
    model = libsvm().svm_train(problem, libsvm().svm_parameter(f"-q {options}"))
    libsvm().svm_save_model(str(path), model)
    return model


def libsvm_values(model, rows):
    """LIBSVM's own decision values, turned so that they are positive for the larger label."""
    first, second = model.get_labels()
    return np.sign(first - second) * np.ravel(libsvm().svm_predict([], rows, model, "-q")[2])


def write_data(path, rows, y):
    pairs = (" ".join(f"{index}:{value!r}" for index, value in row.items()) for row in rows)
    path.write_text("".join(f"{label} {line}\n" for label, line in zip(y, pairs, strict=True)))
    return path


def clusters(labels=(0, 1, 2, 3), n=80, d=3, seed=0):
    """Overlapping classes of unequal sizes, interleaved. They first appear in the order given."""
    rng, k = np.random.default_rng(seed), len(labels)
    side = np.append(np.arange(2 * k) % k, rng.integers(k, size=n - 2 * k))
    X = rng.normal(size=(n, d)) + rng.normal(size=(k, d))[side]
    return X * (rng.random((n, d)) < 0.9), np.array(labels)[side]
