"""The real LIBSVM and LIBLINEAR, live and through their files."""

import numpy as np
import pytest
from scipy import sparse

from svmcheck import InputError, audit
from tests.optional import liblinear, libsvm
from tests.readers.helpers import as_dicts, blobs, clusters, outcome, train
from tests.readers.objects.fits import targets

TYPES = [
    ("-s 0 -c 3", clusters((3, 1, 2)), {"C": 3}),
    ("-s 1 -n 0.45", clusters((3, 1, 2)), {"nu": 0.45}),
    ("-s 2 -n 0.3", targets(), {"nu": 0.3}),
    ("-s 3 -c 2 -p 0.3", targets(), {"C": 2, "epsilon": 0.3}),
    ("-s 4 -c 2 -n 0.4", targets(), {"C": 2, "nu": 0.4}),
]
each_type = pytest.mark.parametrize(("options", "data", "stated"), TYPES, ids=[t[0] for t in TYPES])


def inferred(result):
    return any("verdict is for an inferred" in note for note in result.notes)


@each_type
def test_every_type_live_stated_and_inferred(tmp_path, options, data, stated):
    (X, y), path = data, tmp_path / "m"
    live = train(path, X, y, options)
    for result in (audit(live, as_dicts(X), y.tolist()), audit(path, X, y, **stated)):
        assert (result.verdict, inferred(result)) == ("pass", False)
    for result in (audit(path, X, y), audit(libsvm().svm_load_model(str(path)), X, y)):
        assert (result.verdict, inferred(result)) == ("pass", True)
        name = next(iter(stated))
        assert getattr(result.problem, name) == pytest.approx(stated[name])


@each_type
def test_every_type_fails_when_stopped_early(tmp_path, options, data, stated):
    train(tmp_path / "m", *data, f"{options} -e 1.5")
    assert audit(tmp_path / "m", *data, **stated).verdict == "fail"
    assert audit(tmp_path / "m", *data).verdict == "fail"


def test_class_weights_are_inferred_with_c(tmp_path):
    X, y = clusters((3, 1, 2))
    live = train(tmp_path / "m", X, y, "-c 0.5 -w1 4")
    for model in (live, tmp_path / "m"):
        result = audit(model, X, y)
        assert (result.verdict, result.problem.C) == ("pass", 2)
        assert any("imply a class weight of 0.25" in note for note in result.notes)
    assert audit(live, X, y, C=0.5).verdict == "inconclusive"
    assert audit(live, X, y, C=0.5, class_weight={1: 1}).verdict == "fail"


def test_equal_rows_with_other_targets(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 4, (80, 2)).astype(float)
    y = X.sum(axis=1) + rng.normal(size=80)
    train(tmp_path / "m", X, y, "-s 3 -p 0.3")
    assert audit(tmp_path / "m", X[::-1], y[::-1], C=1, epsilon=0.3).verdict == "pass"


def train_linear(path, X, y, options):
    model = liblinear().train(np.asarray(y, dtype=float), sparse.csr_matrix(X), f"-q {options}")
    liblinear().save_model(str(path), model)
    return model


@pytest.mark.sweep(one_in=4)
@pytest.mark.parametrize("bias", [-1, 1, 3])
@pytest.mark.parametrize("solver", [1, 2, 3])
@pytest.mark.parametrize("labels", [(-1, 1), (0, 1), (2, 1), (2, 3, 1)], ids=str)
def test_liblinear_classifiers(tmp_path, labels, solver, bias):
    (X, y), form = clusters(labels), "none" if bias < 0 else "penalized"
    live = train_linear(tmp_path / "m", X, y, f"-s {solver} -B {bias} -c 0.05 -w1 3 -e 1e-6")
    assert audit(tmp_path / "m", X, y, C=0.05, class_weight={1: 3}).verdict == "pass"
    result = audit(live, as_dicts(X), y, class_weight={1: 3})
    assert (result.verdict, result.problem.C, inferred(result)) == ("pass", 0.05, True)
    assert audit(live, X, y, C=0.05).verdict == "inconclusive"
    assert audit(live, X, y, C=0.05, class_weight={1: 1}, intercept=form).verdict == "fail"


@pytest.mark.parametrize("solver", [11, 12, 13])
def test_liblinear_regression(tmp_path, solver):
    X, y = targets()
    train_linear(tmp_path / "m", X, y, f"-s {solver} -B 1 -c 0.05 -p 0.8 -e 1e-6")
    assert audit(tmp_path / "m", X, y, C=0.05, epsilon=0.8).verdict == "pass"
    assumed = audit(tmp_path / "m", X, y, C=0.05)
    assert (assumed.verdict, "epsilon = 0.1 was assumed" in assumed.notes[0]) == (
        "inconclusive",
        True,
    )
    assert audit(tmp_path / "m", X, y, C=0.05, epsilon=0.1).verdict == "fail"


def test_liblinear_one_class(tmp_path):
    X, y = blobs(80)
    train_linear(tmp_path / "m", X + 3, y, "-s 21 -n 0.2 -e 1e-6")
    assert audit(tmp_path / "m", X + 3, nu=0.2).verdict == "pass"
    assert audit(tmp_path / "m", X + 3, nu=0.4).verdict == "fail"


def test_an_unpenalised_bias_leaves_no_trace_in_the_file(tmp_path):
    X, y = blobs(80)
    train_linear(tmp_path / "m", X + 3, y, "-s 2 -B 1 -R -c 0.1 -e 1e-8")
    unstated = audit(tmp_path / "m", X + 3, y, C=0.1)
    assert outcome(unstated) == ("inconclusive", "intercept_penalized")
    assert "is optimal with an unpenalised intercept" in unstated.summary
    assert audit(tmp_path / "m", X + 3, y).verdict != "fail"
    stated = {"C": 0.1, "intercept": "penalized", "class_weight": {1: 1}}
    assert audit(tmp_path / "m", X + 3, y, **stated).verdict == "fail"
    assert audit(tmp_path / "m", X + 3, y, C=0.1, intercept="free").verdict == "pass"


@pytest.mark.parametrize(
    ("solver", "name"),
    [(0, "logistic"), (4, "Crammer-Singer"), (5, "L1 penalty"), (6, "logistic"), (7, "logistic")],
)
def test_liblinears_other_problems_are_refused_by_name(tmp_path, solver, name):
    with pytest.raises(InputError, match=name):
        audit(train_linear(tmp_path / "m", *blobs(), f"-s {solver}"), *blobs())
