import bz2
import gzip
import io
import lzma
import zipfile

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from svmcheck import InputError
from tests.readers.helpers import EXAMPLES, blobs, read_data

X, y = blobs(12, labels=(3, 7))
FRAME = pd.DataFrame(X, columns=["a", "b c", "d"]).assign(kind=y)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, _, BODY = CLEAN.partition("\n")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, content, **wanted):
    (tmp_path / "data").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_data(tmp_path / "data", **wanted)


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "spaces": BODY.replace(",", "  "),
    "decimal commas": GERMAN,
    "decimal commas, no header": GERMAN.partition("\n")[2],
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Windows-1252": f"Länge (µm),b,c,Güte\n{BODY}".encode("cp1252"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "commas and spaces": CLEAN.replace(",", ", "),
    "spaces and decimal commas": BODY.replace(",", " ").replace(".", ","),
    "an inch in the title": f'The 5" disks\n\n{GERMAN}',
    "aligned": FRAME.rename(columns={"b c": "b"}).to_string(index=False, float_format=str),
    "a name of many lines": '"a' + "\nb; c" * 50 + f'",b,c,kind\n{BODY}',
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": f"Measurements of 2021, second run\n\n{CLEAN}",
    "padded title": f"Measurements;;;\nYear;2021;;\n;;;\n{GERMAN}",
    "full title": f"Site,North,Run,Second\n{CLEAN}",
    "full title, years": f"Site,North,Run,Second\n2019,2020,2021,target\n{BODY}",
    "units": f"{HEADER}\n[m2],(kg),%,-\n{BODY}",
    "title, no header": f"Measurements\n{BODY}",
    "no header": BODY,
    "numbered header": f"0,1,2,3\n{BODY}",
    "numbered features": f"0,1,2,kind\n{BODY}",
    "numbered twice": f"0,1,2,0\n{BODY}",
    "named by years": f"2019,2020,2021,target\n{BODY}",
    "one named by a year": f"2019,b,c,kind\n{BODY}",
    "commented header": f"# {CLEAN}",
    "index": FRAME.to_csv(),
    "index, units": FRAME.set_axis(range(50, 62)).to_csv().replace("\n", "\n-,m,kg,s,-\n", 1),
    "index, numbered header": FRAME.set_axis(range(4), axis=1).to_csv(),
    "R's default names": '"","V1","V2","V3","V4"\n' + FRAME.to_csv(header=False),
    "a label that pandas left unnamed": f"a,b,c,0\n{BODY}",
    "wavelengths": f"400,410,420,kind\n{BODY}",
    "wavelengths, numbered label": f"400,410,420,430\n{BODY}",
    "commented numbers": f"# 1,2,3,4\n{BODY}",
    "numbered patients": FRAME.assign(PatientId=range(1, 13))[["PatientId", *FRAME]].to_csv(
        index=False
    ),
    "shuffled index": FRAME.set_axis(np.arange(12) * 7 % 12).to_csv(),
    "R's row names": FRAME.set_axis([f"r{k}" for k in range(12)]).to_csv(index_label=False),
    "id": FRAME.assign(ID=np.arange(100, 112))[["ID", *FRAME]].to_csv(index=False),
    "label first": FRAME[["kind", "a", "b c", "d"]].to_csv(index=False),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_reads_the_same(tmp_path, name):
    data = read(tmp_path, SPELLINGS[name])
    assert_array_equal(data.X, X)
    assert_array_equal(data.y, y)


def test_the_description(tmp_path):
    assert read(tmp_path, FRAME.to_csv()).description == (
        "data, as a table with commas, with a header: 12 rows, 3 features, column 0 left out as an "
        "index, the label in column 'kind', 2 classes: 3 (6 rows), 7 (6 rows)"
    )


@pytest.mark.parametrize("label", ["b c", "B C", "1", "-3"])
def test_the_label_by_name_or_position(tmp_path, label):
    assert_array_equal(read(tmp_path, CLEAN, label=label, kind="regression").y, X[:, 1])


@pytest.mark.parametrize("header", [True, False])
def test_text_labels(tmp_path, header):
    words = np.where(y == 3, "no, sir", "yes")
    assert_array_equal(
        read(tmp_path, FRAME.assign(kind=words).to_csv(index=False, header=header)).y, words
    )


@pytest.mark.parametrize("words", [("target", "other"), ("a;b", "c;d"), (True, False)])
def test_labels_that_look_like_something_else(tmp_path, words):
    labels = np.resize(words, len(y))
    assert_array_equal(
        read(tmp_path, FRAME.assign(kind=labels).to_csv(index=False, header=False)).y, labels
    )


def test_a_counter_that_the_model_needs_is_a_feature(tmp_path):
    assert read(tmp_path, FRAME.to_csv(header=False), features=4).X.shape == (12, 4)


def test_one_class_needs_no_label(tmp_path):
    assert read(tmp_path, CLEAN, kind="one_class").X.shape == (12, 4)
    assert read(tmp_path, CLEAN, kind="one_class", label="kind").X.shape == (12, 3)


def with_line(number, text):
    lines = CLEAN.split("\n")
    return "\n".join([*lines[: number - 1], text, *lines[number:]])


@pytest.mark.parametrize(
    ("text", "wanted", "message"),
    [
        (with_line(4, "1,,2,3"), {}, "line 4, column 'b c': .*missing"),
        (with_line(2, "NA,NA,NA,3"), {}, "line 2.*missing"),
        (with_line(2, "(1.5),(2.5),0.5-,3"), {}, "line 2, column 'a'.*not a number"),
        (with_line(2, "#DIV/0!,#REF!,#DIV/0!,#N/A"), {}, "line 2"),
        (with_line(2, "low,low,high,3"), {}, "line 2, column 'a'.*not a number"),
        (with_line(2, "1,2,3"), {}, "line 2: this row has 3 cells"),
        (with_line(4, "1,2,3,4,5"), {}, "line 4: this row has 5 cells"),
        (with_line(4, "1,inf,2,3"), {}, "line 4, .*finite"),
        (with_line(4, "1,2 kg,2,3"), {}, "line 4, .*'2 kg'.*not a number"),
        (with_line(4, "1,1_0,2,3"), {}, "line 4, .*not a number"),
        (with_line(4, "1,2,2,"), {}, "line 4, column 'kind'"),
        (with_line(4, '1,"2,2,3'), {}, "quotes"),
        (",,a\n1,2,a\n3,4,b\n", {}, "line 1.*missing"),
        ("0,1\n0.5,3\n0.7,4\n", {}, "--header or --no-header"),
        (CLEAN + CLEAN, {}, "line 14"),
        (CLEAN + "Total: 12 rows\n", {}, "line 14"),
        ("a;y\n1,500;0\n2,250;1\n", {}, "decimal comma or a thousands separator"),
        ("a;y\n1.5;0\n2,25;1\n", {}, "decimal comma or a thousands separator"),
        (CLEAN, {"kind": "regression"}, "--label"),
        ("a,site,kind\n0.5,north,0\n0.7,north,1\n", {}, "column 'site'.*Encode or remove it"),
        ("1,0.5,0\n0,0.7,1\n1,0.2,1\n0,0.1,0\n", {}, "--label"),
        (CLEAN, {"label": "4"}, "no column '4'. Its columns are 'a', 'b c'"),
        (HEADER, {}, "has no data"),
        (HEADER + "\n", {}, "has no data"),
        (CLEAN.encode("utf-16-le"), {}, "save it as UTF-8"),
        ("@relation iris\n", {}, "ARFF"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, text, wanted, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **wanted)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_libsvm_data(tmp_path, compress):
    data = read(tmp_path, compress((EXAMPLES / "rings.txt").read_bytes()))
    assert (read_data(EXAMPLES / "rings.txt").X != data.X).nnz == 0


def test_parquet(tmp_path):
    def written(frame):
        duckdb.from_df(frame).write_parquet(str(tmp_path / "plain"))
        return read_data((tmp_path / "plain").rename(tmp_path / "a[1]*"))

    data = written(FRAME.assign(kind=y.astype(str), __index_level_0__=np.arange(12)[::-1]))
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), y.astype(str).tolist())
    with pytest.raises(InputError, match=r"row 0 .*column 'a'"):
        written(FRAME.assign(a=FRAME.a.mask(FRAME.index == 0)))


@pytest.mark.parametrize("title", ["", "Run 2, March\nby me\n\n"])
@pytest.mark.parametrize("gap", [" ", "   ", "; ", "|", "\t"])
@pytest.mark.parametrize("width", [2, 4])
def test_a_decimal_comma_in_every_cell(tmp_path, width, gap, title):
    values = np.random.default_rng(0).integers(9, size=(12, width)) + 0.5
    lines = [gap.join(map(str, row)).replace(".", ",") for row in ["abcd"[:width], *values]]
    text = title + "\n".join(lines if title else lines[1:])
    data = read(tmp_path, text, label="-1", kind="regression")
    assert_array_equal(np.column_stack([data.X, data.y]), values)


def test_a_time_of_day_is_no_entry_of_a_sparse_row(tmp_path):
    text = FRAME.assign(when="2021-03-04 10:30").to_csv(index=False)
    assert_array_equal(read(tmp_path, text, names=("a", "d"), label="kind").y, y)


def test_npz(tmp_path):
    path, table = tmp_path / "data.npz", sparse.csr_array(X)
    parts = {name: getattr(table, name) for name in ("data", "indices", "indptr", "shape")}
    for arrays in (
        {"X": X, "y": y, "w": y},
        {"arr_0": y, "arr_1": X},
        {"all": FRAME},
        parts | {"y": y},
    ):
        np.savez(path, **arrays)
        data = read_data(path)
        assert (sparse.csr_array(data.X) != table).nnz == 0
        assert_array_equal(data.y, y)
    np.savez(path, X=X, a=y, b=-y)
    assert_array_equal(read_data(path, label="b").y, -y)
    with pytest.raises(InputError, match="2 that could be its vector of labels"):
        read_data(path)
    np.savez(path, X=X, y=y.astype(object))
    with pytest.raises(InputError, match=r"'y' holds Python objects.*astype\(str\)"):
        read_data(path)


def written(write, *arguments, **arrays):
    write(stream := io.BytesIO(), *arguments, **arrays)
    return stream.getvalue()


def zipped(stream):
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("data.csv", CLEAN)


@pytest.mark.parametrize(
    ("content", "wanted", "words"),
    [
        (written(zipped), {}, "zip archive with no NumPy array"),
        (written(np.savez, X=X, y=y), {"weights": "w"}, "no array 'w'"),
        ("1 1:2\n-1 1:3\n", {"weights": "w"}, "no column for --sample-weight"),
        (CLEAN, {"weights": "w"}, "no column 'w'.* --sample-weight also takes"),
        (CLEAN, {"weights": "kind", "label": "-1"}, "both name column 'kind'"),
        ("a,a,b\n1,2,3\n4,5,6\n", {"label": "a"}, "2 columns 'a'"),
        ("a,y\n1,p\n2,NA\n3,q\n", {}, "the label is 'NA'"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_file_that_cannot_serve_is_refused_by_name(tmp_path, content, wanted, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content, **wanted)
