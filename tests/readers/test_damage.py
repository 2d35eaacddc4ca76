"""Damaged files end in an InputError or a verdict, and false sizes allocate nothing."""

import gzip
import re
import tracemalloc
from contextlib import suppress

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC

from svmcheck import InputError, audit
from tests.readers.files.test_opencv import as_version_2
from tests.readers.files.test_svmlight import CLASSES, SAMPLES, VALUES
from tests.readers.files.writers import onnx, opencv, skops
from tests.readers.helpers import EXAMPLES, clusters, read_data

X, y = clusters((1, 2, 3), n=12, d=2)
FRAME = pd.DataFrame(X, columns=["a", "b"]).assign(label=y)
RINGS = read_data(EXAMPLES / "rings.txt")
LINEAR = LinearSVC(tol=1e-8).fit(X, y)  # right for the default C, which spares a search
LIBLINEAR = (
    "solver_type L2R_L2LOSS_SVC\nnr_class 3\nlabel 1 2 3\nnr_feature 2\nbias 1\nw\n"
    + "".join(f"{a:g} {b:g} {c:g}\n" for a, b, c in (*LINEAR.coef_.T, LINEAR.intercept_))
)
LIBSVM_SVR = (
    "svm_type nu_svr\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 2\nrho 1\nSV\n"
    + "".join(f"{c} 1:{a:.8g} 2:{b:.8g}\n" for c, (a, b) in zip((1, -1), X, strict=False))
)
THUNDERSVM = (SAMPLES / "linear.thunder").read_text().replace("SV \n", "coef \n1 2 3 \nSV \n")

MODELS = {
    "libsvm": lambda path: path.write_bytes((EXAMPLES / "rings.model").read_bytes()),
    "libsvm regression": lambda path: path.write_text(LIBSVM_SVR),
    "liblinear": lambda path: path.write_text(LIBLINEAR),
    "opencv.xml": lambda path: opencv(path, X, y),
    "base64.yml": lambda path: opencv(f"{path}?base64", X, y),
    "base64.xml": lambda path: opencv(f"{path}?base64", X, y, kernel="POLY", Degree=0.49, Coef0=9),
    "version 2.yml": lambda path: as_version_2(opencv(path, X, y, ClassWeights=np.ones(3))),
    "svmlight": lambda path: path.write_bytes((SAMPLES / "poly.light").read_bytes()),
    "svmlight regression": lambda path: path.write_bytes((SAMPLES / "no_tube.light").read_bytes()),
    "thundersvm": lambda path: path.write_text(THUNDERSVM),
    "opencv.yml": lambda path: opencv(path, X, y, kernel="LINEAR"),
    "onnx": lambda path: onnx(path, make_pipeline(StandardScaler(), SVC()).fit(X, y), X),
    "onnx regression": lambda path: onnx(path, SVR().fit(X, y), X),
    "onnx linear": lambda path: onnx(path, LinearSVC().fit(X, y), X),
    "skops": lambda path: skops(path, SVC().fit(X, y)),
}
ROWS = {"libsvm": (RINGS, RINGS.y), "svmlight regression": VALUES}
ROWS |= dict.fromkeys(("svmlight", "thundersvm"), CLASSES)
SCALE_FILES = {
    "range": lambda path: path.write_text("y\n-1 1\n-1 1\nx\n-1 1\n1 -1 1\n2 -1 1\n"),
    "scale": lambda path: path.write_text(f"{RINGS.X[:, [2]].mean()} 1\n"),
}
DATA = {
    "libsvm data": lambda path: path.write_bytes((EXAMPLES / "rings.txt").read_bytes()[:400]),
    "csv": lambda path: FRAME.to_csv(path),
    "semicolons": lambda path: FRAME.to_csv(path, sep=";", decimal=",", header=False),
    "gzip": lambda path: path.write_bytes(gzip.compress(FRAME.to_csv().encode(), mtime=0)),
    "parquet": lambda path: duckdb.from_df(FRAME).write_parquet(str(path)),
    "data.npz": lambda path: np.savez(path, X=X, y=y),
}
TOKENS = [
    b"",
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"1e308",
    b"1e-320",
    b"9" * 10,
    b"9" * 30,
    b"\n",
    b",",
    b'"',
    b":",
]


@pytest.fixture(scope="module", params=MODELS | SCALE_FILES | DATA)
def original(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("damaged") / request.param
    (MODELS | SCALE_FILES | DATA)[request.param](path)
    return path, path.read_bytes()


@st.composite
def damaged(draw, content):
    """Cut short, or with a byte, a word or a line replaced."""
    pattern = draw(st.sampled_from([None, rb"(?s).", rb"[-+.\w]+", rb".*\n"]))
    if pattern is None:
        return content[: draw(st.integers(0, len(content)))]
    start, end = draw(
        st.sampled_from([m.span() for m in re.finditer(pattern, content)] or [(0, 1)])
    )
    new = draw(
        st.sampled_from([*TOKENS, 2 * content[start:end]]) | st.binary(min_size=1, max_size=1)
    )
    return content[:start] + new + content[end:]


def opened(path):
    if path.name in DATA:
        return read_data(path).description
    if path.name in SCALE_FILES:
        return audit(EXAMPLES / "rings.model", *ROWS["libsvm"], scale_file=path).verdict
    return audit(path, *ROWS.get(path.name, (X, y))).verdict


@pytest.mark.sweep(one_in=3)
@settings(max_examples=80)
@given(data=st.data())
def test_damage_ends_in_an_input_error_or_a_verdict(original, data):
    path, content = original
    path.write_bytes(data.draw(damaged(content)))
    with suppress(InputError):
        assert opened(path)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        *(("libsvm", key) for key in ("nr_class ", "total_sv ")),
        *(("liblinear", key) for key in ("nr_class ", "nr_feature ")),
        *(
            ("opencv.yml", key)
            for key in ("var_count: ", "class_count: ", " sv_total: ", "sv_count: ")
        ),
    ],
)
def test_a_declared_billion_is_refused_without_allocating(tmp_path, name, key):
    MODELS[name](path := tmp_path / name)
    assert opened(path)
    path.write_text(re.sub(rf"{key}\d+", f"{key}{10**9}", path.read_text()))
    tracemalloc.start()
    try:
        with pytest.raises(InputError):
            opened(path)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()
