"""Pickles a sound and a stopped-early copy of each model, in an archive named for the version.

Run it with the Python of an environment that holds scikit-learn 1.0.2, 1.2.2 or 1.5.2, and pandas.
The first two need NumPy 1, and 1.0.2 needs Python 3.10 or earlier.
"""

import json
import pickle
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import SGDClassifier, SGDOneClassSVM
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

FOLDER = Path(__file__).parent

_rng = np.random.RandomState(0)  # whose draws no version of NumPy changes
y = np.arange(36) % 3
X = _rng.normal(size=(36, 14)) + 0.4 * _rng.normal(size=(3, 14))[y]
ROWS = {
    "tfidf": [" ".join(f"w{k}" for k in _rng.randint(0, 9, 6) + 2 * label) for label in y],
    "columns": pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.where(X[:, 2] > 0, "u", "v")}),
}


def models(early):
    def svc():
        return SVC(C=10, max_iter=3 if early else -1)

    def linear():
        return LinearSVC(tol=1e-6, max_iter=1 if early else 10**5, random_state=0)

    steps = {"tol": None, "max_iter": 1 if early else 10**5, "random_state": 0}
    columns = make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["kind"]))
    discrete = {"algorithm": "SAMME"} if hasattr(AdaBoostClassifier(), "algorithm") else {}
    rough = PCA(2, svd_solver="randomized", iterated_power=0)
    return {
        "svc": svc(),
        "linear": linear(),
        "sgd": SGDClassifier(alpha=0.1, **steps),
        "one_class": make_pipeline(MinMaxScaler(), SGDOneClassSVM(**steps)),
        "scaled": make_pipeline(StandardScaler(), svc()),
        "pca": make_pipeline(StandardScaler(), rough, svc()),
        "imputed": make_pipeline(SimpleImputer(), svc()),
        "columns": make_pipeline(columns, svc()),
        "tfidf": make_pipeline(TfidfVectorizer(), linear()),
        "search": GridSearchCV(make_pipeline(StandardScaler(), svc()), {"svc__C": [5, 9]}, cv=2),
        "calibrated": CalibratedClassifierCV(linear(), cv=2),
        "one_vs_rest": OneVsRestClassifier(svc()),
        "bagging": BaggingClassifier(svc(), 2, random_state=0),
        "boosting": AdaBoostClassifier(svc(), n_estimators=2, random_state=0, **discrete),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with zipfile.ZipFile(FOLDER / f"{sklearn.__version__}.zip", "w", zipfile.ZIP_DEFLATED) as out:
        for state in ("sound", "early"):
            for name, model in models(state == "early").items():
                rows = ROWS.get(name, X)
                out.writestr(f"{state}/{name}.pkl", pickle.dumps(model.fit(rows, y)))
                out.writestr(f"{state}/{name}.json", json.dumps(model.predict(rows).tolist()))
