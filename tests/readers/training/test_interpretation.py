import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from svmcheck import InputError
from svmcheck.readers.reading import Settings
from tests.optional import libsvm
from tests.readers.helpers import (
    EXAMPLES,
    as_dicts,
    blobs,
    decision_values,
    kkt_violation,
    libsvm_values,
    read_data,
    read_model,
    train,
    write_data,
)
from tests.shared import MODELS, each

X, y = blobs()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "blobs.model"


def read(path, X=X, y=y, C=1, **stated):
    return read_model(path, X, y, Settings(C=C, **stated))


def read_file(path, rows, y=y, **stated):
    data = read_data(write_data(path.with_suffix(".txt"), rows, y))
    return read(path, data, data.y, **stated)


def assert_faithful(reading, model, rows):
    assert_allclose(decision_values(reading), libsvm_values(model, rows), atol=1e-10)
    assert kkt_violation(reading) < 2e-3


@pytest.mark.parametrize("labels", [(-1, 1), (1, -1), (0, 1), (1, 0), (7, 3)])
@pytest.mark.parametrize("options", ["-t 0", "-t 1 -d 2 -r 1", "-t 2 -b 1", "-t 3 -g 0.1 -r -0.5"])
def test_reading_has_libsvms_own_f_and_problem(path, options, labels):
    y = blobs(labels=labels)[1]
    model = train(path, X, y, f"-c 2 {options}")
    for reading in (
        read(path, X, y, C=2),
        read(str(path), sparse.coo_matrix(X), y.astype(str), C=2),
        read_file(path, as_dicts(X), y, C=2),
    ):
        assert_faithful(reading, model, as_dicts(X))
        assert (reading.source, reading.notes) == ("LIBSVM model blobs.model", ())


def test_class_weights_as_the_command_line_spells_them(path):
    model = train(path, X, y, "-w1 3 -w-1 0.5")
    assert_faithful(read(path, class_weight={"+1": 3, "-1": 0.5}), model, as_dicts(X))


def test_rows_in_another_order(path):
    model = train(path, X, y)
    assert_faithful(read(path, X[::-1], y[::-1]), model, as_dicts(X[::-1]))


def test_duplicates_with_equal_and_opposite_labels(path):
    rows, labels = np.vstack([X, X, X[:9]]), np.concatenate([y, y, -y[:9]])
    model = train(path, rows, labels)
    assert_faithful(read(path, rows, labels), model, as_dicts(rows))
    with pytest.raises(InputError, match="match no training row"):
        read(path)


def test_duplicates_with_different_weights(path):
    model = train(path, X, y)
    rows, weights = np.vstack([X, X]), np.repeat([0, 1], len(y))
    reading = read(path, rows, np.tile(y, 2), sample_weight=weights)
    assert_faithful(reading, model, as_dicts(rows))


def test_a_model_without_support_vectors(path):
    train(path, X, y, "-e 10")
    assert_array_equal(read(path).solution.alpha, np.zeros(len(y)))


def test_a_nan_coefficient_is_left_for_the_check_to_fail(path):
    train(path, X, y)
    path.write_text(path.read_text().replace("SV\n1 ", "SV\n-nan "))
    assert np.isnan(read(path).solution.alpha).sum() == 1


def test_features_that_the_file_rounds_noticeably(path):
    far = X + 1e5
    model = train(path, far, y)
    reading = read(path, far)
    assert_allclose(decision_values(reading), libsvm_values(model, as_dicts(far)), atol=1e-10)
    saved = libsvm_values(libsvm().svm_load_model(str(path)), as_dicts(far))
    assert np.abs(saved - decision_values(reading)).max() > 1e-4
    assert_allclose(reading.outputs.values, saved, atol=1e-8)


@pytest.mark.parametrize("digits", [8, 9, 10])
def test_data_saved_with_fewer_digits_than_training_had(path, digits):
    train(path, X, y)
    saved = np.char.mod(f"%.{digits}g", X).astype(float)
    assert_array_equal(read(path, saved).solution.alpha, read(path).solution.alpha)


def test_columns_that_only_one_side_has(path):
    padded = np.hstack([np.zeros((len(y), 1)), X, np.zeros((len(y), 2))])
    model = train(path, padded, y)
    for table in (padded, padded[:, :-2], sparse.csr_array(padded)):
        assert_faithful(read(path, table), model, as_dicts(padded))
    path.write_text(path.read_text().replace(" \n", " 9:0 \n"))
    assert_faithful(read(path, padded), model, as_dicts(padded))


def test_a_wide_data_file_stays_sparse(path):
    rows = [row | {1000 * (k + 1): 1.0} for k, row in enumerate(as_dicts(X))]
    model = train(path, rows, y, "-g 0.3")
    reading = read_file(path, rows)
    assert sparse.issparse(reading.problem.X)
    assert_faithful(reading, model, rows)


def test_index_zero(path):
    rows = as_dicts(X, first=0)
    model = train(path, rows, y)
    assert_faithful(read_file(path, rows), model, rows)
    assert_faithful(read(path, X), model, rows)


def test_other_labels_are_refused(path):
    train(path, X, y)
    with pytest.raises(InputError, match="labels 1 and -1, but the data has 0 and 2"):
        read(path, X, y + 1)


def test_precomputed_kernel_in_every_layout(path):
    K = rbf_kernel(X)
    numbered = np.column_stack([np.arange(1, len(y) + 1), K])
    rows = as_dicts(numbered, first=0)
    model = train(path, rows, y, "-t 4")
    for reading in (read(path, K), read(path, numbered), read_file(path, rows)):
        assert_faithful(reading, model, rows)
    assert_faithful(read_file(path, rows[::-1], y[::-1]), model, rows[::-1])
    model = train(path, rows[10:], y[10:], "-t 4")
    assert_faithful(read_file(path, rows[10:], y[10:]), model, rows[10:])


def test_precomputed_kernel_with_other_data(path):
    numbered = np.column_stack([np.arange(1, len(y) + 1), rbf_kernel(X)])
    train(path, as_dicts(numbered, first=0), y, "-t 4")
    with pytest.raises(InputError, match="precomputed kernel"):
        read(path, X)
    for rows in (as_dicts(X), as_dicts(numbered[:, 1:]), as_dicts(numbered[:, :-1], first=0)):
        with pytest.raises(InputError, match="0:serial"):
            read_file(path, rows)


def test_the_callers_table_is_left_alone(path):
    train(path, X, y)
    table = sparse.csr_array(np.ones_like(X))
    table.data[:] = X.ravel()  # with its zeros stored
    read(path, table)
    assert_array_equal(table.data, X.ravel())
    assert table.data.flags.writeable


def test_the_examples_are_what_their_names_say():
    data = read_data(EXAMPLES / "rings.txt")
    assert kkt_violation(read(EXAMPLES / "rings.model", data, data.y, C=10)) < 1e-3
    assert kkt_violation(read(EXAMPLES / "rings_stopped_early.model", data, data.y, C=10)) > 0.1


def binary_c_svc_files():
    return {
        entry["model"]: entry
        for entry in json.loads((MODELS / "index.json").read_text())
        if entry["model"].startswith("libsvm_")
        and {"svm_type c_svc", "nr_class 2"} <= {*(MODELS / entry["model"]).read_text().split("\n")}
    }


@each("entry", binary_c_svc_files)
def test_recorded_models_have_their_recorded_violation(entry):
    data = read_data(MODELS / entry["data"])
    reading = read(MODELS / entry["model"], data, data.y, **entry["stated_options"])
    assert kkt_violation(reading) == pytest.approx(entry["max_kkt_violation"], rel=0.01)
