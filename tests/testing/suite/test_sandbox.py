import ctypes
import os
import random
import re
import subprocess
import sys

import numpy as np
import psutil
import pytest

from svmcheck import InputError, Problem, Solution, solve
from svmcheck.testing.suite.process.messages import Live, Named
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.process.troubles import died
from tests.runtime.work import survivors
from tests.zoo.running import run_suite

PROBLEM = Problem([[0.0], [1.0]], [-1, 1])
ANSWER = Solution(alpha=[1, 1], b=-0.5)


def sandbox(solver, timeout=30):
    return Sandbox(Live(Solver(solver)), timeout)


def spins(problem):
    while True:
        pass


def swallows_everything(problem):
    while True:
        try:
            spins(problem)
        except BaseException:
            continue


def hangs_in_c(problem):
    sum(range(10**15))  # holds the GIL, and never looks at a signal


def divides(problem):
    return 1 / 0


def segfaults(problem):
    ctypes.string_at(0)


MISBEHAVIOURS = {
    "spins": (spins, "hang", "spins"),
    "swallows": (swallows_everything, "hang", "spins"),
    "in C": (hangs_in_c, "hang", "hangs_in_c"),
    "score function": (lambda problem: Solution(decision_function=spins), "hang", "spins"),
    "raises": (divides, "raised", "in divides: return 1 / 0"),
    "exits": (lambda problem: sys.exit(3), "raised", "SystemExit"),
    "asks": (lambda problem: input("C? "), "raised", "EOFError"),
    "segfault": (segfaults, "died", "string_at"),
    "vanishes": (lambda problem: os._exit(7), "died", "exit code 7"),
    "none": (lambda problem: None, "nothing", "None"),
    "tuple": (lambda problem: ([1, 1], 0.0), "unusable", "Solution"),
    "short": (lambda problem: Solution(alpha=[1]), "unusable", "alpha has 1"),
}


def sound(problem):
    return ANSWER


def chatty(problem):
    print("noise\n" * 10**5)
    os.write(1, b"\xff from C\n")
    subprocess.run([sys.executable, "-c", "print('from a program')"], check=True)
    return ANSWER


def draws(problem):
    answer = Solution(w=[random.random()], b=np.random.rand())  # noqa: NPY002
    np.random.seed(0)  # noqa: NPY002
    return answer


def centres(problem):
    X, y = problem.X, problem.y
    X -= 100
    y *= -1
    return Solution(dual_coef=[-1, 1], support_vectors=[[0.0], [1.0]], b=-0.5)


def plots(problem):
    import matplotlib.pyplot as plt

    plt.figure()
    plt.show()
    print(plt.get_backend(), len(plt.get_fignums()))
    return ANSWER


SOLVERS = [sound, chatty, draws, centres, plots, *(entry[0] for entry in MISBEHAVIOURS.values())]


@pytest.fixture(scope="module")
def fit():
    """Fits with any of the solvers. They share one process, which picks among them by C."""
    with sandbox(lambda problem: SOLVERS[int(problem.C) - 1](problem)) as box:

        def fit(solver, seed=0, timeout=60):
            box.seconds_hung, box.timeout = 0, timeout
            return box.fit(Problem(PROBLEM.X, PROBLEM.y, C=SOLVERS.index(solver) + 1), seed)

        fit(sound)  # so that no short limit is spent on imports
        yield fit


@pytest.mark.slow
@pytest.mark.parametrize("name", MISBEHAVIOURS)
def test_misbehaviour_is_named_and_the_next_fit_works(name, fit):
    misbehave, kind, words = MISBEHAVIOURS[name]
    trouble = fit(misbehave, timeout=0.5 if kind == "hang" else 30).trouble
    assert trouble.kind == kind
    assert words in trouble.sentence + trouble.traceback
    assert fit(sound).solution.b == -0.5


def test_prints_are_captured_even_from_other_programs(fit):
    output = fit(chatty).output
    assert re.search(r"from C\s+from a program$", output)
    assert len(output) < 1000


def test_both_generators_are_seeded_for_every_fit(fit):
    first, other, again = (fit(draws, seed).solution for seed in (1, 2, 1))
    assert (first.w, first.b) == (again.w, again.b)
    assert first.w != other.w
    assert first.b != other.b


def test_the_solver_may_write_to_its_data_and_is_judged_on_the_original(fit):
    assert fit(centres).solution.alpha.tolist() == [1, 1]
    assert Solver(centres)(PROBLEM).b == -0.5
    assert PROBLEM.X.tolist() == [[0], [1]]


def test_plots_open_no_window_and_do_not_pile_up(fit):
    assert all(fit(plots).output.lower().endswith("agg 1") for _ in range(2))


def test_programs_that_the_solver_started_end_with_it_and_none_of_it_prints_here(capfd):
    def starts(problem):
        chatty(problem)
        sleeps = [sys.executable, "-c", "import time; time.sleep(600)"]
        one, other = (subprocess.Popen(sleeps, start_new_session=new).pid for new in (False, True))
        return Solution(w=[one], b=other)

    with sandbox(starts) as box:
        solution = box.fit(PROBLEM, 0).solution
        programs = [psutil.Process(int(pid)) for pid in (*solution.w, solution.b)]
    assert not survivors(programs)
    assert capfd.readouterr() == ("", "")


def test_a_solver_that_cannot_be_sent_is_refused_with_a_remedy():
    rows = (row for row in ())
    with pytest.raises(InputError, match="top level of a module"):
        sandbox(lambda problem: rows).start()


def test_a_hang_comes_with_its_data():
    def fit(problem):
        while len(problem.y) == 2:
            pass
        return Solution(w=np.zeros(problem.X.shape[1]))

    found = run_suite(fit, "optimality-tiny-*", timeout=1).defects[0].failure
    assert (found.kind, found.rows) == ("hang", 2)


@pytest.mark.slow
def test_a_solver_that_fails_from_its_second_fit_is_told_so():
    calls = iter(range(10**9))

    def fit(problem):
        best = solve(problem)
        return Solution(best.alpha, b=best.b + 5.0 * bool(next(calls)))

    found = run_suite(fit, "optimality-overlapping-*").defects[0].failure
    assert "keeps state between fits" in found.intermittent


def test_a_crash_on_windows_has_the_code_that_one_can_look_up():
    assert died(3221225477).sentence == "It ended its process: exit code 0xC0000005."


def test_the_colon_of_a_drive_does_not_end_the_solvers_file():
    assert Named.split(r"C:\my work\smo.py:fit") == [r"C:\my work\smo.py", "fit"]


def test_a_syntax_error_is_named_before_its_place(tmp_path):
    (file := tmp_path / "typo.py").write_text("x =\n")
    with pytest.raises(InputError, match=r"raised SyntaxError: .* \(typo.py, line 1\): x =$"):
        Sandbox(Named(str(file), "fit"), 30).start()
