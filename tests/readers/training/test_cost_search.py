"""A C that a LIBLINEAR file does not record is read off its w, or else searched for."""

import numpy as np
import pytest
from scipy import sparse

from svmcheck import audit
from svmcheck.solvers import router
from tests.optional import liblinear

rng = np.random.default_rng(0)
WIDE = sparse.random_array((80, 300), density=0.1, format="csr", rng=rng) / 3
TARGETS = WIDE @ rng.normal(size=300) + 0.2 * rng.normal(size=80)
LABELS = 1.0 * (TARGETS > np.median(TARGETS))


@pytest.fixture
def costs(monkeypatch):
    """Those at which the searches solve."""
    tried, optimum = [], router.float_optimum

    def counted(space, *start):
        tried.append(space.form.problem.C * space.form.weights.max())
        return optimum(space, *start)

    monkeypatch.setattr(router, "float_optimum", counted)
    return tried


def audited(folder, X, y, options):
    model = liblinear().train(y, sparse.csr_matrix(X), f"-q {options}")
    liblinear().save_model(str(folder / "m"), model)
    return audit(folder / "m", X, y)


@pytest.mark.parametrize("C", [0.0125, 1, 2.7])
@pytest.mark.parametrize("options", ["-s 1", "-s 2 -B 3", "-s 3", "-s 3 -B 1", "-s 12", "-s 13"])
def test_one_solve_confirms_the_c_that_a_model_shows(tmp_path, costs, options, C):
    y = TARGETS if options in ("-s 12", "-s 13") else LABELS
    result = audited(tmp_path, WIDE, y, f"{options} -c {C} -e 1e-5")
    assert (result.verdict, result.problem.C, costs) == ("pass", C, [C])


def test_a_hard_margin_gets_a_c_that_bounds_none_of_its_multipliers(tmp_path, costs):
    result = audited(tmp_path, WIDE, LABELS, "-s 3 -c 1000")
    assert (result.verdict, len(costs)) == ("pass", 1)
    assert 1 < result.problem.C < 1000


def test_a_loose_fit_of_a_tall_table_does_not_lead_to_a_huge_c(tmp_path, costs):
    X = rng.normal(size=(600, 3))
    y = 1.0 * (X[:, 0] + rng.normal(size=600) > 0)
    model = liblinear().train(y, sparse.csr_matrix(X), "-q -s 2 -e 1e-6")
    for k in range(3):
        model.w[k] *= 1.3  # longer than the optimum of any C
    liblinear().save_model(str(tmp_path / "m"), model)
    assert audit(tmp_path / "m", X, y, class_weight={1: 1}).verdict == "fail"
    assert 1 < max(costs) < 1e6
