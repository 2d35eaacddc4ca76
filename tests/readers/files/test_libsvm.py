import re

import pytest
from numpy.testing import assert_array_equal

from svmcheck import InputError, Kernel
from svmcheck.readers.files.libsvm import read_libsvm
from svmcheck.readers.reading import Settings
from tests.optional import libsvm
from tests.readers.helpers import EXAMPLES, read_data, read_model

TEXT = (EXAMPLES / "rings.model").read_text()


def read(path, content):
    path.write_bytes(content.encode())
    data = read_data(EXAMPLES / "rings.txt")
    return read_model(path, data, data.y, Settings(C=10))


def test_the_numbers_are_those_that_libsvm_loads():
    ours, theirs = (
        read_libsvm("m", TEXT),
        libsvm().svm_load_model(str(EXAMPLES / "rings.model")),
    )
    assert ours.kernel == Kernel("rbf", gamma=theirs.param.gamma)
    assert (-ours.functions[0].b, list(ours.labels)) == (theirs.rho[0], theirs.get_labels())
    assert ours.functions[0].coefficients.tolist() == [c for (c,) in theirs.get_sv_coef()]
    assert ours.vectors.toarray().tolist() == [[0, sv[1], sv[2]] for sv in theirs.get_SV()]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + TEXT.replace("\n", "\r\n"), id="Windows"),
        pytest.param(TEXT.replace(" ", "\t"), id="tabs"),
        pytest.param(TEXT.replace(" \n", "\n"), id="trimmed"),
        pytest.param("\n" + TEXT.replace("\n", " \n\n"), id="blank lines"),
    ],
)
def test_other_spacing_reads_the_same(tmp_path, text):
    clean, other = read(tmp_path / "m", TEXT).solution, read(tmp_path / "m", text).solution
    assert_array_equal(other.alpha, clean.alpha)
    assert other.b == clean.b


def test_a_six_digit_rho_is_taken_as_written(tmp_path):
    assert read(tmp_path / "m", re.sub("rho .*", "rho 1.21201", TEXT)).solution.b == -1.21201


def test_truncation_at_any_byte_is_refused(tmp_path):
    for size in range(len(TEXT.rstrip()) - 1):  # without its last digit a feature may still match
        cause = "truncated" if size >= len("svm_type") else "empty|does not start"
        with pytest.raises(InputError, match=cause):
            read(tmp_path / "m", TEXT[:size])


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ("c_svc", "c_svm", "line 1: svm_type c_svm is none of"),
        ("rbf", "laplace", "line 2: kernel_type laplace is none of"),
        ("gamma .*\n", "", "no line 'gamma'"),
        ("gamma .*", "gamma 0,5", "line 3: gamma takes a number"),
        ("gamma .*", "gamma nan", "line 3: .*finite"),
        ("gamma .*", "gamma 1\ngamma 2", "line 4: 'gamma 2' is repeated"),
        ("gamma", "sigma", "line 3: 'sigma 0.5' .* not part of the header"),
        ("nr_class 2", f"nr_class {10**12}", "line 4: nr_class is past"),
        ("nr_class 2", "nr_class 3", "line 7: label has 2 values, not 3"),
        ("total_sv .*", f"total_sv {10**12}", "line 5: .*truncated"),
        (r"\Z", "1 1:0 2:0 \n", "line 5: .*extra lines"),
        ("rho .*", "rho", "line 6: rho has 0 values"),
        ("label .*", "label 1 1", "line 7: 2 classes have the label 1"),
        ("label .*", "label a b", "line 7: label takes whole numbers"),
        ("nr_sv .*", "nr_sv 1 1", "line 8: nr_sv must be"),
        ("nr_sv .*", "nr_sv -1 14", "line 8: nr_sv must be"),
        ("SV\n", "", "truncated before 'SV'"),
        ("SV\n", "SV\nx", "line 10: the coefficient 'x"),
        (r" \n\Z", " 3:inf\n", "line 22: feature 3 has an infinite value"),
        (r" \n\Z", f" {10**12}:1\n", "line 22: a feature index is past the limit"),
        (r" \n\Z", " 3:1\n", "1 of the model's 13 support vectors match no training row"),
    ],
)
def test_damage_is_located(tmp_path, pattern, replacement, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "m", re.sub(pattern, replacement, TEXT))
