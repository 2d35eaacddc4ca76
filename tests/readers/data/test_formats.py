"""ARFF, Excel, NumPy and MATLAB files, as their own libraries write them."""

import io
import re
import sys
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import savemat

from svmcheck import InputError
from svmcheck.model import files
from tests.model.test_files import peak_of_refusal
from tests.readers.data.test_tables import BODY, CLEAN, FRAME, X, read, written, y
from tests.readers.helpers import read_data

WORDS = np.where(y == 3, "no", "très bien")
ARFF = (
    "% Measurements\n\n@RELATION 'a run'\n@attribute a numeric\n@attribute 'b c' REAL\n"
    "@attribute d integer\n@attribute kind {3,7}\n@data\n"
)
SPARSE_ROWS = "".join(
    "{" + ", ".join(f"{k} {v}" for k, v in enumerate([*row, label]) if v not in (0, 3)) + "}\n"
    for row, label in zip(X, y, strict=True)
)
QUOTED_ROWS = BODY.replace(",3\n", ",no\n").replace(",7\n", ",'très bien'\n")


def mat(**variables):
    return written(savemat, variables, do_compression=True)


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return written(book.save)


def with_wrong_size(content):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub(rb'(dimension ref=")[^"]*', rb"\1A1:D5", old.read(name)))
    return out.getvalue()


FILES = {
    "ARFF": (ARFF + BODY, y),
    "sparse ARFF": (ARFF + SPARSE_ROWS, y),
    "ARFF with tabs": (ARFF.replace("@attribute ", "\t@attribute\t") + BODY, y),
    "ARFF with ranges": (ARFF.replace("REAL", "real [-5, 5] % cm").replace("d {", "d{") + BODY, y),
    "ARFF, a row beside @data": (f"{ARFF.rstrip()} {BODY}", y),
    "ARFF, a long preamble": ("% and so on\n" * 6000 + ARFF.replace("'", "", 2) + BODY, y),
    "ARFF, many values": (ARFF.replace("7}", f"7,{','.join('abcdefghij' * 5)}, k l}} %") + BODY, y),
    "ARFF of words": (ARFF.replace("3,7", "no,'très bien'") + QUOTED_ROWS, WORDS),
    "xlsx": (written(FRAME.to_excel), y),
    "xlsx, no header": (
        written(FRAME.assign(kind=WORDS).to_excel, header=False, index=False),
        WORDS,
    ),
    "xlsx, title": (workbook([["Run 2"], [], *([None, *r] for r in [FRAME, *FRAME.values])]), y),
    "xlsx, wrong size": (with_wrong_size(written(FRAME.to_excel, index=False)), y),
    "npy": (written(np.save, FRAME), y),
    "npz, pandas' names": (written(np.savez, X=X, y=y, columns=FRAME.columns), y),
    "mat": (written(savemat, {"X": X, "y": y, "C": 1, "note": "second run"}), y),
    "mat, a column": (mat(inst=X, outcome=y[:, None], options={"C": 1}), y),
    "mat, sparse": (mat(inst=sparse.csc_array(X), label=sparse.csc_array(1.0 * y[:, None])), y),
    "mat, cells": (mat(meas=X, species=WORDS.astype(object)[:, None]), WORDS),
    "mat, characters": (mat(X=X, Y=WORDS), WORDS),
    "mat, one table": (mat(data=FRAME.to_numpy()), y),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_the_same(tmp_path, name):
    content, labels = FILES[name]
    data = read(tmp_path, content)
    # openpyxl writes 16 digits.
    assert_allclose(sparse.csr_array(data.X).toarray(), X, rtol=1e-15 * name.startswith("xlsx"))
    assert_array_equal(data.y, labels)


def test_features_and_labels_in_two_npy_files(tmp_path):
    np.save(features := tmp_path / "X.npy", X)
    np.save(labels := tmp_path / "y.npy", WORDS)
    data = read_data(features, label=str(labels), features=3)
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), WORDS.tolist())
    test = read_data(features, label=str(labels), features=3, training=data)
    assert (test.X.tolist(), test.y) == (X.tolist(), None)
    with pytest.raises(InputError, match=r"only the features.*--label y\.npy"):
        read_data(features, features=3)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (ARFF + BODY + "1,?,2,3\n", "row 12 .*'b c'.*missing"),
        (ARFF + "1,2,3,3,7\n", "line 9"),
        (ARFF + "1,2,3,3,{2}\n", "line 9.*no weight"),
        (ARFF + "1,2,3,5%\n", "line 9.*BadNominalValue"),
        (ARFF + f"1,2,{'3' * 200_000},3\n", "cannot be read as ARFF"),
        (ARFF, "no data"),
        (workbook([list(FRAME), *FRAME.values.tolist(), [1, "#DIV/0!", 2, 3]]), "line 14.*DIV"),
        (workbook([list(FRAME), *FRAME.values.tolist(), [1, 2, 3]]), "line 14.*'kind'"),
        (workbook([]), "sheet 'Sheet' has no data"),
        (written(np.save, y), "not a matrix"),
        (written(np.save, FRAME.assign(kind=WORDS)), "holds Python objects"),
        (written(np.savez, X=X.astype(object), y=y), r"'X' holds Python objects.*astype\(float\)"),
        (mat(X=X, y=y[1:]), r"'y' has the shape \(11,\)"),
        (mat(data={"X": X, "y": y}), "structs"),
        (b"MATLAB 7.3 MAT-file, Platform: GLNXA64".ljust(512), "'-v7'"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as .xlsx"),
        ("# Created by Octave 9.2.0\n# name: X\n", "save -v7"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_cannot_be_read_is_named(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)


def with_formulas(row, saved):
    """The table and one more row, each of whose formulas has this XML for its type and value."""
    content = workbook([list(FRAME), *FRAME.values.tolist(), row])
    kind, value = saved
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, re.sub(r">(<f>.*?</f>)<v ?(/>|></v>)", rf"{kind}>\1{value}", text))
    return out.getvalue()


@pytest.mark.parametrize("saved", [("", "<v/>"), ("", ""), (' t="str"', "")])
@pytest.mark.parametrize(("row", "cell"), [(["=A2"] * 4, "A14"), ([1, "=A2", 2, 3], "B14")])
def test_a_formula_without_its_value_is_neither_skipped_nor_a_gap(tmp_path, row, cell, saved):
    with pytest.raises(InputError, match=f"formula in {cell} was saved without its value"):
        read(tmp_path, with_formulas(row, saved), gaps=True)


def test_a_formula_is_its_saved_value_even_if_that_is_empty(tmp_path):
    assert read(tmp_path, with_formulas(["=1+2"] * 4, ("", "<v>3</v>"))).X[12].tolist() == [3] * 3
    blank = with_formulas(['=""'] * 4, (' t="str"', "<v></v>"))
    assert_array_equal(read(tmp_path, blank).y, y)


def test_data_behind_a_cover_sheet(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(FILES["xlsx"][0]))
    book.create_sheet("Read me", 0).append(["The second run"])
    with pytest.raises(InputError, match=r"'Read me' has no data.*Only the first sheet"):
        read(tmp_path, written(book.save))


def test_gaps_are_kept_only_for_a_model_that_fills_them(tmp_path):
    frame = FRAME.assign(a=FRAME.a.mask(FRAME.index == 4))
    rows = frame.to_numpy()[:, :3]
    for content in (frame.to_csv(index=False), written(np.savez, X=rows, y=y)):
        assert_array_equal(read(tmp_path, content, gaps=True).X, rows)
        with pytest.raises(InputError, match=r"(?i)missing|nan"):
            read(tmp_path, content)
    with pytest.raises(InputError, match="'x', and that is not a number"):
        read(tmp_path, frame.to_csv(index=False) + "x,1,2,3\n", gaps=True)


def test_names_as_skl2onnx_spells_them(tmp_path):
    assert_array_equal(read(tmp_path, CLEAN, names=("a", "b_c", "d")).columns["b_c"], X[:, 1])


def test_the_advice_on_pandas_labels_works(tmp_path):
    labels = FRAME.assign(kind=WORDS).kind
    with pytest.raises(InputError, match=r"np\.asarray\(y\)\.astype\(str\)"):
        read(tmp_path, written(np.savez, X=X, y=labels))
    mended = written(np.savez, X=X, y=np.asarray(labels).astype(str))
    assert_array_equal(read(tmp_path, mended).y, WORDS)


@pytest.mark.parametrize(
    ("content", "module", "library"),
    [
        (FILES["xlsx"][0], "openpyxl", "openpyxl"),
        (b"PAR1", "duckdb", "duckdb"),
        (ARFF, "arff", "liac-arff"),
    ],
    ids=["xlsx", "Parquet", "ARFF"],
)
def test_a_missing_library_is_named(tmp_path, monkeypatch, content, module, library):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"pip install {library}"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "write",
    [
        lambda zeros: written(np.savez_compressed, X=zeros),
        lambda zeros: mat(y=y, cells=np.array([zeros, y], dtype=object)),
        lambda zeros: workbook([{"XFD": 1}, *[[1]] * 1000]),
    ],
    ids=["npz", "mat", "xlsx"],
)
def test_an_archive_past_the_limit_is_never_held(tmp_path, monkeypatch, write):
    monkeypatch.setattr(files, "FILE_BYTES", 2**25)
    content = write(np.zeros(2**22 + 1))
    assert peak_of_refusal(lambda: read(tmp_path, content)) < 2**24


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ARFF", "xlsx", "npy", "mat, sparse"])
def test_damage_ends_in_an_input_error_or_the_data(tmp_path, name):
    content = FILES[name][0]
    content = content.encode() if isinstance(content, str) else content
    places = 2 if "mat" in name else 40  # each refusal by SciPy takes a new process
    for at in range(0, len(content), len(content) // places):
        for damaged in (content[:at], content[:at] + b"\xff" + content[at + 1 :]):
            with suppress(InputError):
                assert read(tmp_path, damaged).X.shape[0] <= len(X) + 1


def test_the_note_names_an_encoding_other_than_utf_8(tmp_path):
    assert "in Windows-1252," in read(tmp_path, f"é{CLEAN}".encode("cp1252")).description


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "cp1251", "shift_jis", "utf-8"])
def test_a_stated_encoding(tmp_path, encoding):
    words = np.where(y == 3, "нет", "да")
    content = FRAME.assign(kind=words).to_csv(index=False).encode(encoding)
    assert_array_equal(read(tmp_path, content, encoding=encoding).y, words)
    for wrong in ("utf-32", "no such", "hex"):
        with pytest.raises(InputError, match="that --encoding"):
            read(tmp_path, content, encoding=wrong)


@pytest.mark.parametrize("test", ["{}_test", "{}test", "{}Test", "test_{}"])
@pytest.mark.parametrize("train", ["{}", "{}train", "{}_train"])
def test_one_file_with_both_sets(tmp_path, train, test):
    arrays = {train.format("X"): X, train.format("y"): y}
    content = mat(**arrays, **{test.format("X"): X[4:5], test.format("y"): y[4:5]})
    data = read(tmp_path, content)
    new = read(tmp_path, content, training=data)
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), y.tolist())
    assert (new.X.tolist(), new.y.tolist()) == (X[4:5].tolist(), y[4:5].tolist())


OUTPUTS = np.column_stack([y == 3, np.arange(12) % 3 == 0]).astype(int)


@pytest.mark.parametrize(("header", "label"), [(True, "q, p"), (False, "-1,0")])
def test_several_outputs(tmp_path, header, label):
    frame = FRAME.assign(p=OUTPUTS[:, 1], q=OUTPUTS[:, 0])[["p", "a", "b c", "d", "q"]]
    text = frame.to_csv(index=False, header=header)
    data = read(tmp_path, text, label=label)
    for rows in (data, read(tmp_path, text, label=label, training=data)):
        assert (rows.X.tolist(), rows.y.tolist()) == (X.tolist(), OUTPUTS.tolist())
    bare = frame.iloc[:, 1:4].to_csv(index=False, header=header)
    assert read(tmp_path, bare, label=label, training=data).y is None


@pytest.mark.parametrize(
    ("label", "words"), [(None, "2 outputs"), ("kind", "2 outputs"), ("kind,-1", "a column twice")]
)
def test_each_output_must_be_named_once(tmp_path, label, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, CLEAN, label=label, outputs=2)


def test_several_outputs_in_one_array(tmp_path):
    assert_array_equal(read(tmp_path, written(np.savez, a=X, b=OUTPUTS), label="b").y, OUTPUTS)
