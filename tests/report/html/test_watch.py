import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC, LinearSVC

from svmcheck import watch
from tests.readers.helpers import clusters

MARKUP = "<b>bold</b>"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_fits_are_grouped_and_the_users_text_stays_text(open_report, tmp_path):
    X, y = clusters((MARKUP, "b", "c"), n=60)
    with watch() as seen:
        for model in SVC(), SVC(max_iter=2, class_weight={MARKUP: 2}), LinearSVC(penalty="l1"):
            cross_val_score(model, X, y, cv=3)
        SGDClassifier(early_stopping=True).fit(X, y)
    seen.to_html(tmp_path / "fits.html")
    tab = open_report(tmp_path / "fits.html")
    rows = [row.split()[:2] for row in tab.locator("tbody tr").all_text_contents()]
    assert [row[0] for row in rows] == ["fail3", "inconclusive1", "pass3", "skipped3"]
    assert tab.inner_text("#fits-1").count(MARKUP) >= 1
    assert "stopped at max_iter" in tab.inner_text("#fits-1")
    assert "early stopping" in tab.inner_text("#fits-2")


def test_a_watch_that_saw_nothing(open_report, tmp_path):
    with watch() as seen:
        pass
    seen.to_html(tmp_path / "fits.html")
    assert open_report(tmp_path / "fits.html").text_content(".verdict").strip() == "inconclusive"
