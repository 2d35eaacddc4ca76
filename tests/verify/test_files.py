"""The verifier as a program, and files that are no proof."""

import ast
import copy
import json
import math
import re
import shutil
import subprocess
import sys

import pytest

from svmcheck.verify import NoProof, NotProven, main, verify
from tests.cli.program import svmcheck
from tests.shared import ROOT
from tests.verify.proofs import backward, bounded, case, claiming, forward, pair, tube, witnessed

SOURCE, EXAMPLE = ROOT / "svmcheck" / "verify.py", ROOT / "examples" / "proof.json"
GOOD = forward(pair(), w=[1, 0], b=0)
SPARSE = {"shape": [2, 2], "rows": [0, 1], "columns": [0, 0], "values": [-1, 1]}
SAMPLES = {"training": [-1, 1], "probes": [[2, 0]], "at_probes": [2]}


def test_it_is_short_and_imports_only_the_standard_library_and_flint():
    text = SOURCE.read_text("utf-8")
    nodes = list(ast.walk(ast.parse(text)))
    names = {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name.partition(".")[0] for name in names} - sys.stdlib_module_names == {"flint"}
    assert len(text.splitlines()) <= 500


def test_it_runs_from_a_copy_from_the_package_and_as_a_command(tmp_path):
    runs = [
        subprocess.run([sys.executable, *words, EXAMPLE], cwd=cwd, capture_output=True, text=True)
        for words, cwd in [
            (["-I", shutil.copy(SOURCE, tmp_path)], tmp_path),
            (["verify.py"], SOURCE.parent),
        ]
    ]
    runs.append(svmcheck("verify", EXAMPLE, fresh=True))
    assert {(run.returncode, run.stdout, run.stderr) for run in runs} == {(0, runs[0].stdout, "")}
    assert "rows = 3, columns = 1, weighted = False, hard = False, C = 10" in runs[0].stdout


def test_the_proof_in_the_manual_is_the_example():
    (shown,) = re.findall(
        r"```json\n(.*?)```", (ROOT / "docs/reference/proofs.md").read_text("utf-8"), re.S
    )
    assert json.loads(shown) == json.loads(EXAMPLE.read_text("utf-8"))


TEXT = json.dumps(GOOD).encode()


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (b"\xef\xbb\xbf" + TEXT, 0, "A pass is proven"),
        (json.dumps(claiming(GOOD, verdict="fail")).encode(), 0, "NO pass is proven"),
        (json.dumps(bounded(GOOD, 1, 1)).encode(), 1, "the lower bound"),
        (TEXT[:-9], 2, "no proof"),
        (b"\xff" + TEXT, 2, "no proof"),
        (b"[" * 200_000, 2, "no proof"),
        (TEXT.replace(b'"C": 10', b'"C": 1e999'), 2, "finite"),
        (None, 2, "proof.json"),
    ],
    ids=["BOM", "no pass", "false", "cut", "binary", "deep", "overflow", "absent"],
)
def test_exit_codes(content, code, words, tmp_path, capsys):
    path = tmp_path / "proof.json"
    if content:
        path.write_bytes(content)
    assert main([str(path)]) == code
    assert words in capsys.readouterr()[code == 2]


def test_it_takes_one_file(capsys):
    assert main([]) == main([str(EXAMPLE)] * 2) == 2
    assert "usage" in capsys.readouterr().err


def test_a_name_is_printed_escaped():
    statement = verify(claiming(GOOD, name="é\x1b[2J\npass"))
    assert statement.startswith(r"'\xe9\x1b[2J\npass': pass")


def problem(**settings):
    return GOOD | {"problem": GOOD["problem"] | settings}


def solution(**parts):
    return GOOD | {"solution": GOOD["solution"] | parts}


def many(n, X=None, **settings):
    witness = {"alpha": [0] * n, "coef": [1] * n}
    X = X or [[i + 0.1] for i in range(n)]
    return bounded(case(X, [i % 2 for i in range(n)], witness, C=1, **settings), 0, "Infinity")


DAMAGED = [
    ([], "JSON object"),
    (GOOD | {"format_version": 2}, "version"),
    (claiming(GOOD, version=2), "version"),
    (claiming(GOOD, tol=0), "tol"),
    (claiming(GOOD, tol=1), "tol"),
    (claiming(GOOD, verdict="passed"), "verdict"),
    (claiming(GOOD, verdict=None), "verdict"),
    (claiming(GOOD, theorem=None), "theorem"),
    (claiming(GOOD, witness=None), "missing"),
    (bounded(GOOD, "NaN", 1), "low"),
    (bounded(witnessed(pair(), overlap=[1, 1]), "Infinity", "Infinity"), "low"),
    (bounded(witnessed(pair(), alpha=None), 0, 1), "alpha"),
    (witnessed(GOOD, alpha=None), "alpha"),
    (witnessed(GOOD, alpha=[0.5]), "2 numbers"),
    (witnessed(GOOD, alpha=["1/0", 1]), "damaged"),
    (witnessed(GOOD, stretch="1e999999999"), "stretch"),
    (witnessed(GOOD, stretch="1" * 70_000), "stretch"),
    (witnessed(GOOD, w=["1/1" + "0" * 15_000, "1/" + "3" * 15_000]), "denominator"),
    (GOOD | {"C": 1}, "only the keys"),
    (GOOD | {"parts": [GOOD]}, "only the keys"),
    ({"proof": GOOD["proof"], "parts": []}, "missing"),
    (GOOD | {"X": [[-1, 0], [1]]}, "2 numbers"),
    (GOOD | {"X": [[-1, 0], [1, math.nan]]}, "finite"),
    (GOOD | {"X": [[-1, 0], [1, "0"]]}, "finite"),
    (GOOD | {"X": [[-1, 0], [True, 0]]}, "finite"),
    (GOOD | {"X": SPARSE | {"rows": [0, 0]}}, "index"),
    (GOOD | {"X": SPARSE | {"rows": [0, -1]}}, "index"),
    (GOOD | {"X": SPARSE | {"rows": [0, 2]}}, "index"),
    (GOOD | {"X": SPARSE | {"columns": [0, -1]}}, "index"),
    (GOOD | {"X": SPARSE | {"columns": [0, 2]}}, "index"),
    (GOOD | {"X": SPARSE | {"columns": [0, 0.5]}}, "index"),
    (GOOD | {"X": SPARSE | {"values": [-1, 1, 5]}}, "damaged"),
    (GOOD | {"X": SPARSE | {"shape": [10**12, 2]}}, "at most"),
    *((GOOD | {"y": y}, "labels") for y in ([1, 1], [0, 1, 1], [0, math.nan])),
    (GOOD | {"y": [0, "a"]}, "damaged"),
    (GOOD | {"problem": {}}, "missing.*C"),
    (problem(kind="regression", epsilon=0, C=None), "missing.*C"),
    (problem(class_weight=[1, 2]), "only the keys"),
    *((problem(**{key: "other"}), key) for key in ("kind", "loss", "intercept", "kernel")),
    *((problem(**{key: 0}), "positive") for key in ("C", "nu", "intercept_scaling")),
    (problem(nu=1.5), "at least 0"),
    (problem(kind="regression", epsilon=-1), "at least 0"),
    (problem(sample_weight=[1, -1]), "at least 0"),
    (problem(sample_weight=[1, 0]), "each class"),
    (problem(kind="regression"), "epsilon"),
    (problem(kind="one_class"), "nu"),
    (problem(nu=0.5, intercept="none"), "nu needs"),
    (problem(nu=0.5, loss="squared_hinge"), "nu needs"),
    (problem(kernel="rbf"), "kernel"),
    (problem(kernel={"gamma": 1}), "name"),
    (problem(kernel={"name": "rbf", "sigma": 1}), "only the keys"),
    (problem(kernel={"name": "rbf", "gamma": -1}), "gamma"),
    *((problem(kernel={"name": "poly", "degree": d}), "degree") for d in (-1, 1025)),
    (problem(kernel="conjunctions"), "linear"),
    (problem(kernel="precomputed"), "symmetric"),
    (many(2, [[1, 0, 0], [0, 1, 0]], kernel="precomputed"), "symmetric"),
    (problem(kernel="precomputed") | {"X": SPARSE}, "symmetric"),
    (many(2, [[-1], [1]], kernel={"name": "poly", "degree": 1.5}), "defined"),
    (many(2001, kernel={"name": "sigmoid"}), "PSD on at most"),
    (many(400, kernel={"name": "poly", "degree": 1024}), "too long"),
    (many(20_000, kernel={"name": "rbf"}), "too long"),
    (solution(bias=1), "only the keys"),
    (solution(b=None), "missing"),
    (solution(b="NaN"), "finite"),
    (solution(w=[1, "zero"]), "finite"),
    (solution(alpha=[1]), "2 numbers"),
    (solution(decision_function=SAMPLES | {"probes": [[2]]}), "probes"),
    (solution(decision_function=SAMPLES | {"at_probes": []}), "1 numbers"),
    (forward(many(2, kernel={"name": "sigmoid"}), predict=SAMPLES | {"probes": [[2]]}), "probes"),
    (forward(pair(), predict={"training": [-1, 1]}), "a pass needs"),
    (forward(pair(), decision_function=SAMPLES, b=0), "a pass needs"),
    (forward(tube(1, 0.5, C=1, epsilon=0), w=[1, 0], b=0, predict=SAMPLES), "regression"),
    (backward(pair(), w=[1, 0], b=0, alpha=None), "needs alpha"),
    (backward(witnessed(tube(8, 3, C=6, nu=0.5), epsilon=-1), w=[6, 0], b=0), "epsilon"),
]


@pytest.mark.parametrize(("document", "words"), DAMAGED, ids=[words for _, words in DAMAGED])
def test_a_damaged_proof_is_refused_with_the_reason(document, words):
    with pytest.raises(NoProof, match=words):
        verify(document)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def test_no_value_in_any_place_raises_another_error_or_changes_the_document():
    rich = backward(pair(sample_weight=[1, 1]), w=[1, 0], b=0, decision_function=SAMPLES)
    rich = witnessed(rich, stretch="1/1", lift=0, centred=True) | {"X": SPARSE}
    verify(rich)
    refusals = 0
    for *path, last in list(places(rich))[1:]:
        for junk in (None, True, -1, 10**400, 1e308, 5e-324, "", "x", [], [[]], {}, {"a": 1}):
            document = target = copy.deepcopy(rich)
            for key in path:
                target = target[key]
            target[last] = junk
            before = copy.deepcopy(document)
            try:
                verify(document)
            except (NoProof, NotProven):
                refusals += 1
            assert document == before
    assert refusals > 500


def test_a_long_run_shows_progress(capsys):
    verify(many(201, [[i] + [1] * 200 for i in range(201)], kernel={"name": "poly", "degree": 1}))
    assert "Kernel rows: 200 of 201" in capsys.readouterr().err
