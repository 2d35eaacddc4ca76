from dataclasses import replace
from pathlib import Path

import pytest

from svmcheck.testing.suite.defects import solver_record, with_case_files
from svmcheck.testing.suite.records import covers
from svmcheck.testing.suite.text import defect_text, remarks
from tests.report.html.suite_runs import failure, record

SHIFTED = replace(failure("line"), defect="wrong_intercept", cause="wrong_intercept", evidence=9)
FLIPPED = replace(failure("scores"), defect="sign_flipped", cause="sign_flipped", evidence=9)
INFEASIBLE = replace(SHIFTED, defect="box_violated", cause="box_violated", evidence=2)


def defects(*failures, **options):
    return [(d.failure.defect, len(d.items)) for d in record(*failures, **options).defects]


def test_a_failure_joins_a_better_attested_defect_only_if_that_fits_it_too():
    either = replace(SHIFTED, also=("sign_flipped",))
    (defect,) = record(either, FLIPPED, FLIPPED).defects
    assert (defect.failure, len(defect.items)) == (FLIPPED, 3)
    assert not defect.other_causes
    assert covers("sign_flipped", "item", either)
    assert defects(SHIFTED, FLIPPED, FLIPPED) == [("sign_flipped", 2), ("wrong_intercept", 1)]


def test_a_few_weak_failures_join_the_largest_defect_which_gives_their_name():
    vague = replace(SHIFTED, defect="unexplained", cause="unexplained")
    (defect,) = record(FLIPPED, vague, FLIPPED).defects
    assert "report it as unexplained, since" in " ".join(defect_text(defect).split())
    assert defects(vague, vague, FLIPPED) == [("sign_flipped", 1), ("unexplained", 2)]
    lone = replace(SHIFTED, defect="wrong_C", cause="wrong_C")
    assert record(FLIPPED, lone, FLIPPED).defects[0].other_causes == ("wrong_C",)
    curved = replace(failure("kernel"), defect="unexplained", cause="unexplained")
    assert defects(FLIPPED, curved, FLIPPED) == [("sign_flipped", 2), ("unexplained", 1)]


def test_an_exception_and_an_infeasible_alpha_are_defects_of_their_own():
    infeasible = replace(INFEASIBLE, also=("wrong_intercept",))
    found = defects(SHIFTED, SHIFTED, failure("raised"), infeasible)
    assert found == [("box_violated", 1), ("wrong_intercept", 2), ("raised:IndexError", 1)]
    assert "Mend box_violated first" in next(remarks(record(SHIFTED, infeasible)))
    assert not covers("wrong_intercept", "item", infeasible)


def test_the_remedy_is_the_one_that_was_confirmed_on_the_larger_failures():
    negated = replace(SHIFTED, slip="negated", remedy="Negate it.", rows=1, evidence=3)
    assert record(negated, negated, SHIFTED).defects[0].failure == SHIFTED


def test_a_defect_is_a_mere_inaccuracy_only_if_all_its_misses_are():
    gross = replace(SHIFTED, defect="stopped_early", cause="stopped_early", rows=9)
    near, nearer = (replace(gross, passes_at=tol, rows=2) for tol in (0.1, 0.05))
    assert record(nearer, near, nearer).defects[0].failure == near
    assert record(near, near, gross).defects[0].failure == gross
    vague = replace(gross, defect="unexplained", cause="unexplained")
    assert defects(near, vague) == [("unexplained", 2)]
    unsure = replace(gross, defect="not_converged", cause="not_converged", also=("stopped_early",))
    assert record(near, near, unsure).defects[0].failure == unsure


UNDECIDED = {"status": "inconclusive", "passed": 0, "inconclusive": 20}
LISTED = {"status": "known", "passed": 1, "known": "not written yet"}


@pytest.mark.parametrize(
    ("change", "where", "words"),
    [
        (UNDECIDED, lambda item: item.claim != "loo-bound", "Solution(alpha=..., b=...)"),
        (UNDECIDED, lambda item: item.kernel == "rbf", "under the rbf kernel"),
        (UNDECIDED, lambda item: item.family != "tiny", "Most fits"),
        (UNDECIDED, lambda item: item.family == "tiny", None),
        ({"passed": 4, "refused": 4}, lambda item: True, "No fit could be shown"),
        (LISTED, lambda item: item.claim != "loo-bound", "had a known failure. Mend one"),
        (LISTED, lambda item: item.kernel == "rbf", None),
        (None, lambda item: item.claim != "loo-bound", "Select an optimality"),
        (None, lambda item: item.claim != "invariance-order", None),
    ],
)
def test_a_pass_needs_fits_that_were_shown_optimal(change, where, words):
    """A change of None leaves the items out."""
    whole = record(kernels=["linear", "rbf"])
    items = [item for item in whole.items if not where(item)]
    items += [replace(item, **change) for item in whole.items if where(item) and change]
    judged = solver_record(whole.setup, items)
    assert judged.verdict == ("inconclusive" if words else "pass")
    assert (words or "No defect") in judged.summary


def saved_names(folder, *names):
    solvers = with_case_files([record(SHIFTED, name=name) for name in names], folder)
    return [Path(solver.defects[0].case_file).name for solver in solvers]


def test_no_two_defects_share_a_file_and_the_next_run_uses_the_same(tmp_path):
    stems = ["a-b-wrong_intercept", "a-b-wrong_intercept-2", "A-b-wrong_intercept-3"]
    for _ in range(2):
        assert saved_names(tmp_path, "a/b", "a:b", "A-b") == [f"{stem}.json" for stem in stems]


@pytest.mark.parametrize(
    "text", ["my notes", "[1]", '{"X": [[0], [1]], "y": [0, 1], "solution": {"w": [2], "b": -1}}']
)
def test_a_file_that_the_suite_did_not_write_is_kept(tmp_path, text):
    (theirs := tmp_path / "mine-wrong_intercept.json").write_text(text)
    assert saved_names(tmp_path, "mine") == ["mine-wrong_intercept-2.json"]
    assert theirs.read_text() == text


@pytest.mark.parametrize(("name", "start"), [("long" * 99, "long"), ("Aux.fit", "Aux_.fit-")])
def test_a_case_file_has_a_name_that_every_system_allows(tmp_path, name, start):
    with_case_files([record(SHIFTED, name=name)], tmp_path)
    (file,) = tmp_path.iterdir()
    assert file.name.startswith(start)


def test_a_case_that_cannot_be_saved_is_still_a_failure(tmp_path):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", tmp_path / ("long" * 99)):
        (solver,) = with_case_files([record(SHIFTED)], folder)
        assert solver.verdict == "fail"
        assert "could not be saved" in defect_text(solver.defects[0])
