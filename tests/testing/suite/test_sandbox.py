import ctypes
import os
import random
import re
import subprocess
import sys

import numpy as np
import psutil
import pytest

from svmcheck import InputError, Problem, Solution
from svmcheck.testing.suite.messages import Live
from svmcheck.testing.suite.sandbox import Sandbox
from svmcheck.testing.suite.solver import Solver
from tests.runtime.work import survivors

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


@pytest.mark.sweep(one_in=2)
@pytest.mark.parametrize("name", MISBEHAVIOURS)
def test_misbehaviour_is_named_and_the_next_fit_works(name):
    misbehave, kind, words = MISBEHAVIOURS[name]
    timeout = 1 if kind == "hang" else 30
    with sandbox(lambda p: misbehave(p) if p.C == 1 else ANSWER, timeout) as box:
        trouble = box.fit(PROBLEM, 0).trouble
        assert trouble.kind == kind
        assert words in trouble.sentence + trouble.traceback
        box.seconds_hung, box.timeout = 0, 30
        assert box.fit(Problem(PROBLEM.X, PROBLEM.y, C=2), 0).solution.b == -0.5


def test_prints_are_captured_even_from_other_programs(capfd):
    def chatty(problem):
        print("noise\n" * 10**5)
        os.write(1, b"\xff from C\n")
        subprocess.run([sys.executable, "-c", "print('from a program')"], check=True)
        return ANSWER

    with sandbox(chatty) as box:
        output = box.fit(PROBLEM, 0).output
    assert re.search(r"from C\s+from a program$", output)
    assert len(output) < 1000
    assert capfd.readouterr() == ("", "")


def test_both_generators_are_seeded_for_every_fit():
    def draws(problem):
        answer = Solution(w=[random.random()], b=np.random.rand())  # noqa: NPY002
        np.random.seed(0)  # noqa: NPY002
        return answer

    with sandbox(draws) as box:
        first, other, again = (box.fit(PROBLEM, seed).solution for seed in (1, 2, 1))
    assert (first.w, first.b) == (again.w, again.b)
    assert first.w != other.w
    assert first.b != other.b


def test_the_solver_may_write_to_its_data_and_is_judged_on_the_original():
    def centres(problem):
        X, y = problem.X, problem.y
        X -= 100
        y *= -1
        return Solution(dual_coef=[-1, 1], support_vectors=[[0.0], [1.0]], b=-0.5)

    with sandbox(centres) as box:
        assert box.fit(PROBLEM, 0).solution.alpha.tolist() == [1, 1]
    assert Solver(centres)(PROBLEM).b == -0.5
    assert PROBLEM.X.tolist() == [[0], [1]]


def test_plots_open_no_window_and_do_not_pile_up():
    def plots(problem):
        import matplotlib.pyplot as plt

        plt.figure()
        plt.show()
        print(plt.get_backend(), len(plt.get_fignums()))
        return ANSWER

    with sandbox(plots, timeout=60) as box:
        assert all(box.fit(PROBLEM, 0).output.lower().endswith("agg 1") for _ in range(2))


def test_programs_that_the_solver_started_end_with_it():
    def starts(problem):
        sleeps = [sys.executable, "-c", "import time; time.sleep(600)"]
        one, other = (subprocess.Popen(sleeps, start_new_session=new).pid for new in (False, True))
        return Solution(w=[one], b=other)

    with sandbox(starts) as box:
        solution = box.fit(PROBLEM, 0).solution
        programs = [psutil.Process(int(pid)) for pid in (*solution.w, solution.b)]
    assert not survivors(programs)


def test_a_solver_that_cannot_be_sent_is_refused_with_a_remedy():
    rows = (row for row in ())
    with pytest.raises(InputError, match="top level of a module"):
        sandbox(lambda problem: rows).start()
