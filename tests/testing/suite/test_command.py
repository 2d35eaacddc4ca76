"""A command as a plain function: what it is asked, and how its answers are read."""

import gc
import json
import math
import pickle
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from scipy import sparse

import svmcheck
from svmcheck import InputError, Kernel, Problem, SolverError
from tests.runtime.work import survivors
from tests.testing.suite.programs import UNLUCKY, problem, program

X = [[0.1, 0.0], [1 / 3, 2.0], [0.0, -1e-300]]
QUOTES = 'for line in open(0): import json; print(json.dumps({"error": line}), flush=True)'


@pytest.mark.parametrize(
    ("posed", "y", "settings"),
    [
        (Problem(sparse.csr_array(X), ["b", "a", "b"], math.inf), [1, -1, 1], {"C": None}),
        (
            Problem(X, [0, 0, 7], kernel=Kernel("rbf", gamma=0.3), nu=0.5, sample_weight=[1, 2, 3]),
            [-1, -1, 1],
            {"nu": 0.5, "kernel": {"name": "rbf", "gamma": 0.3}, "sample_weight": [1, 2, 3]},
        ),
        (
            Problem(X, [0.5, 2, 3], kind="regression", epsilon=0.25),
            [0.5, 2, 3],
            {"kind": "regression", "epsilon": 0.25},
        ),
        (Problem(X, kind="one_class", nu=0.5), [1, 1, 1], {"kind": "one_class", "nu": 0.5}),
    ],
)
def test_a_question_is_a_dense_case_file_without_its_solution(posed, y, settings):
    with svmcheck.command([sys.executable, "-c", QUOTES]) as fit, pytest.raises(SolverError) as no:
        fit(posed)
    case = json.loads(str(no.value).partition("refused the problem: ")[2])
    assert list(case) == ["format_version", "X", "y", "problem"]
    assert (case["X"], case["y"]) == (X, y)
    assert case["problem"] | settings == case["problem"]


@pytest.mark.parametrize(("scheme", "rows"), [("ovo", [3, 2, 3]), ("ovr", [4, 4, 4])])
def test_several_classes_get_a_solution_for_each_binary_problem(scheme, rows):
    posed = svmcheck.MulticlassProblem([[0], [1], [2], [3]], list("abbc"), C=13, scheme=scheme)
    asked = f"assert (case['y'], case['problem']['scheme']) == ([0, 1, 1, 2], {scheme!r})"
    with program(f"{asked}; say(json.dumps([{{'alpha': [n] * n}} for n in {rows}]))") as fit:
        assert [solution.alpha[0] for solution in fit(posed)] == rows
    with program() as fit, pytest.raises(SolverError, match="each of the 3 binary problems"):
        fit(posed)


def test_it_is_started_once_and_a_refusal_does_not_end_it(capsys):
    with program('say(\'{"error": "too hard"}\')') as fit:
        first = fit(problem(1))
        with pytest.raises(SolverError, match="refused the problem: too hard") as refusal:
            fit(UNLUCKY)
        assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
        second = fit(problem(2))
    assert (first.w, second.w, first.b) == ([1], [2], second.b)
    assert capsys.readouterr() == ("", "log of 1.0\nlog of 13.0\nlog of 2.0\n")


TROUBLES = {
    "chatter": ("say('iteration 1'); time.sleep(9)", "not JSON, at column 1 of it: 'iteration 1'"),
    "nan of C": ("say('{\"w\": [-nan]}')", "not JSON, at column 8"),
    "no object": ("say('[1, 2]')", "not an object"),
    "bytes": ("os.write(1, b'\\xff\\xfe\\n')", "not UTF-8"),
    "deep": ("say('[' * 500_000)", "cannot be read|not JSON"),
    "key twice": ('say(\'{"w": [1], "w": [2]}\')', "appears twice"),
    "length": ("answer(alpha=[1, 2, 3])", "alpha has 3 entries, but X has 2 rows"),
    "rho": ("answer(rho=1)", "b = −rho"),
    "lost b": ("answer(b=None)", '"b" is null'),
    "whole case": ("answer(solution={})", "only what is under that key"),
    "two lines": ("os.write(1, b'{\"w\": [1]}\\n' * 2)", "more than one line"),
    "endless": ("while True: os.write(1, b'x' * 9999)", "bytes and went on: 'xxx"),
    "endless blanks": ("while True: os.write(1, b'\\n' * 9999)", "bytes and went on"),
    "exit": ("sys.exit(0)", "ended its process: exit code 0"),
    "half a line": ("os.write(1, b'{\"w\"'); sys.exit(3)", "exit code 3"),
    "signal": ("os.kill(os.getpid(), signal.SIGKILL)", signal.strsignal(signal.SIGKILL)),
    "open pipes": ("subprocess.Popen(['sleep', '600']); sys.exit(4)", "exit code 4"),
}


@pytest.mark.parametrize(("unlucky", "words"), TROUBLES.values(), ids=TROUBLES)
def test_trouble_is_named_and_the_program_starts_again(unlucky, words, capsys):
    with program(unlucky) as fit:
        with pytest.raises(SolverError, match=words):
            fit(UNLUCKY)
        assert "log of 13" in capsys.readouterr().err
        assert fit(problem(2)).w == [2]


@pytest.mark.parametrize(
    ("later", "words"),
    [("answer()", "problem before this one, it wrote"), ("sys.exit(5)", "After its last answer")],
)
def test_what_comes_late_is_not_taken_for_the_next_answer(later, words):
    with program(f"answer(); time.sleep(0.5); {later}") as fit:
        fit(problem(1))
        assert fit(UNLUCKY).w == [13]
        with pytest.raises(SolverError, match=words):
            fit(problem(2))
        assert fit(problem(3)).w == [3]


def test_nan_is_read_however_a_language_writes_it():
    with program('say(\'{"alpha": [null, "NA"], "b": NaN}\')') as fit:
        solution = fit(UNLUCKY)
    assert np.isnan([*solution.alpha, solution.b]).all()


def test_a_banner_is_not_taken_for_an_answer():
    with program(before="say('{\"w\": [0]}')") as fit, pytest.raises(SolverError, match="Before"):
        fit(problem(1))


@pytest.mark.parametrize(
    "unlucky",
    [
        'os.write(1, b\'\\xef\\xbb\\xbf{"w": 13, "alpha": null, "error": null}\\r\\n\\r\\n\')',
        "say(''); answer(iterations=7, error='')",
        "os.write(1, b'{\"w\": [13]}'); break",
        "answer(); break",
        "sys.stderr.write('x' * 10**7); answer()",
    ],
)
def test_harmless_habits_are_no_trouble(unlucky, capsys):
    with program(unlucky) as fit:
        assert [fit(posed).w for posed in (UNLUCKY, problem(2), UNLUCKY)] == [[13], [2], [13]]
    assert len(capsys.readouterr().err) < 10**6


def test_a_question_may_be_longer_than_a_pipe_while_the_log_fills_another():
    large = Problem(np.random.default_rng(0).normal(size=(20_000, 1)), np.arange(20_000) % 2, C=2)
    with program(before="sys.stderr.write('x' * 10**6)") as fit:
        assert fit(large).w == [2]


def test_threads_get_their_own_answers_and_a_copy_its_own_program():
    with program() as fit, pickle.loads(pickle.dumps(fit)) as copy, ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(fit, map(problem, range(1, 21))))
        assert [answer.w[0] for answer in answers] == list(range(1, 21))
        assert copy(problem(1)).b != answers[0].b


def test_a_forgotten_command_ends_its_program():
    fit = program()
    process = psutil.Process(int(fit(problem(1)).b))
    del fit
    gc.collect()
    assert not survivors([process])


def test_it_runs_in_its_folder_and_its_repr_makes_it_again(tmp_path):
    script = tmp_path / "it's a; fit"
    script.write_text("#!/bin/sh\nwhile read line; do cat answer; done")
    script.chmod(0o755)
    (tmp_path / "answer").write_text('{"w": [7]}\n')
    for arguments in (script, '"./it\'s a; fit" --fast'):
        with eval(repr(svmcheck.command(arguments, cwd=tmp_path))) as fit:
            assert fit(problem(1)).w == [7]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["no-such-program"], "There is no program 'no-such-program'"),
        (["sh fit.sh"], "an entry of its own"),
        (["plain"], "not executable"),
        (["mine"], r"write \./mine"),
        ("sh 'fit", "cannot be split"),
        (["sh", "a\0"], "null character"),
        *((wrong, "a program and its arguments") for wrong in ([], "", None, ["sh", 1])),
    ],
)
def test_a_command_that_names_no_program_is_refused_at_once(arguments, words, tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "mine").touch(0o755)
    with pytest.raises(InputError, match=words):
        svmcheck.command(arguments, cwd=tmp_path)


def test_a_program_that_cannot_start_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"(?s)exit code 1.*No module named 'absent'"):
        program(before="import absent")(problem(1))
    (script := tmp_path / "script").write_text("#!/no/such/interpreter")
    script.chmod(0o755)
    with pytest.raises(InputError, match="could not start: No such file"):
        svmcheck.command([script])(problem(1))
    (folder := tmp_path / "folder").mkdir()
    fit = svmcheck.command("sh", cwd=folder)
    folder.rmdir()
    with pytest.raises(InputError, match="could not start"):
        fit(problem(1))
    with pytest.raises(InputError, match="no folder"):
        svmcheck.command("sh", cwd=folder)
