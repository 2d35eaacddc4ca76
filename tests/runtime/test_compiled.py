"""Each compiled loop gives what it gives as plain Python, where a stray index is an error."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numba
import numpy as np
import pytest
from numba.extending import overload

from svmcheck import Problem
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rbf import exponentials
from svmcheck.loo.batches import proposals
from svmcheck.runtime.compiled import compiled
from svmcheck.solvers.coordinates import Descent
from svmcheck.solvers.matrices import powers_of_two
from svmcheck.solvers.smo import smo
from tests.loo.test_batches import X, Y, fit_of
from tests.solvers.test_smo import start


@pytest.fixture
def both_ways(monkeypatch):
    def answers(work):
        in_machine_code = work()
        monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
        monkeypatch.setattr("svmcheck.runtime.compiled._loops", {})
        return in_machine_code, work()

    return answers


@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.parametrize("budget", [3, 10**6])
def test_smo(both_ways, intercept, budget):
    def work():
        _, (H, breakpoints, c, box) = start(intercept)
        smo(H, breakpoints, c, box, equalities=int(intercept == "free"), goal=1e-8, budget=budget)
        return c

    fast, plain = both_ways(work)
    assert plain.any()
    assert fast == pytest.approx(plain, abs=1e-6)


def test_powers_of_two(both_ways):
    z = np.linspace(-59, 1, 120, dtype=np.float32).reshape(3, 40)
    for powers in both_ways(lambda: powers_of_two(z.copy())):
        assert powers == pytest.approx(np.exp2(z.astype(float)), rel=2e-7, abs=0)


def test_exponentials(both_ways):
    z, p = np.linspace(-800, 5, 12).reshape(3, 4), np.arange(4.0)
    fast, plain = both_ways(lambda: exponentials(z.copy(), p[:3], p))
    assert fast == pytest.approx(plain, rel=1e-12, abs=0)


@pytest.mark.parametrize("options", [{}, {"loss": "squared_hinge", "intercept": "penalized"}])
def test_paths(both_ways, options):
    fit = fit_of(Problem(X, Y, **options))
    fast, plain = both_ways(lambda: proposals(fit, np.flatnonzero(fit.alpha)[:12]))
    assert fast == pytest.approx(plain, abs=1e-9)


@pytest.mark.parametrize("intercept", ["free", "none"])
def test_coordinate_descent(both_ways, intercept):
    form = Form(Problem(X[:20], Y[:20], intercept=intercept))

    def weights():
        descent = Descent(form)
        descent.run(1e-6)
        return descent.proposal.w

    fast, plain = both_ways(weights)
    assert plain.any()
    assert fast == pytest.approx(plain, abs=1e-5)


@pytest.fixture
def unloaded(monkeypatch, tmp_path):
    monkeypatch.setattr("svmcheck.runtime.compiled._loops", {})
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def test_ctrl_c_while_a_loop_compiles_waits_until_numba_is_done(unloaded, interruptible):
    stages = {}

    @overload(_one)
    def typing(x):
        if x not in stages:
            stages[x] = "begun"
            signal.raise_signal(signal.SIGINT)
            stages[x] = "done"
        return lambda x: 1

    for number in (1, 1.5):  # each type is compiled anew
        with pytest.raises(KeyboardInterrupt):
            compiled(_successor)(number)
    assert list(stages.values()) == ["done", "done"]
    assert (compiled(_successor)(2), compiled(_successor)(2.5)) == (3, 3.5)


def test_threads_that_ask_at_once_share_one_loop(unloaded, monkeypatch):
    together, njit = Barrier(8), numba.njit

    def slow_to_load(**options):
        time.sleep(0.05)
        return njit(**options)

    monkeypatch.setattr(numba, "njit", slow_to_load)

    def ask(_):
        together.wait()
        return compiled(_successor)

    with ThreadPoolExecutor(together.parties) as pool:
        assert len(set(pool.map(ask, range(together.parties)))) == 1


def _one(x):
    return 1


def _successor(x):
    return x + _one(x)
