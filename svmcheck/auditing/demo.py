"""Real models on data that ships with scikit-learn, one of them quietly wrong."""

from dataclasses import replace

from svmcheck.auditing.audit import audit
from svmcheck.auditing.result import saved
from svmcheck.records.audit import Demo
from svmcheck.wording import percent


def run_demo() -> Demo:
    from sklearn.datasets import load_wine
    from sklearn.preprocessing import scale
    from sklearn.svm import SVC

    X, cultivar = load_wine(return_X_y=True)
    y = (cultivar == 1).astype(int)
    introductions, results = [], []
    for name, rows in (("unscaled", X), ("standardised", scale(X))):
        model = SVC(kernel="linear", C=100).fit(rows, y)
        outcome = "convergence" if model.fit_status_ == 0 else "that it stopped early"
        accuracy = percent(model.score(rows, y), 4)
        introductions.append(
            f'SVC(kernel="linear", C=100) on the {name} wine data, class 1 '
            f"against the rest. scikit-learn reports {outcome} and {accuracy} training accuracy."
        )
        results.append(replace(audit(model, rows, y), source=f"scikit-learn SVC, {name} wine"))
    return Demo(tuple(introductions), tuple(map(saved, results)))
