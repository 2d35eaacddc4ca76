import tracemalloc

import pytest

from svmcheck import InputError
from tests.optional import libsvm
from tests.readers.helpers import EXAMPLES, read_data


def read(tmp_path, text):
    (tmp_path / "data.txt").write_bytes(text.encode())
    return read_data(tmp_path / "data.txt")


def test_the_numbers_are_those_that_libsvm_reads():
    data, (y, rows) = (
        read_data(EXAMPLES / "rings.txt"),
        libsvm().svm_read_problem(f"{EXAMPLES}/rings.txt"),
    )
    assert data.y.tolist() == y
    assert data.X.toarray().tolist() == [[0, row[1], row[2]] for row in rows]
    assert data.description == (
        "rings.txt, in LIBSVM's format: 60 rows, 2 features (indices 1 to 2), 2 classes: "
        "-1 (30 rows), 1 (30 rows)"
    )
    assert not data.X.data.flags.writeable


@pytest.mark.parametrize(
    "text",
    [
        "1 1:0.5 3:2\n-1\n",
        "\ufeff+1\t1:.5\t3:2e0 \r\n-1.0 2:0\r\n",
        "# título\n\n1 1:0.5 3:2 # first\n\n-1",
        "1 qid:4 1:0.5 3:2\r-1 qid:4\r",
    ],
)
def test_every_spelling_reads_the_same(tmp_path, text):
    data = read(tmp_path, text)
    assert data.X.toarray().tolist() == [[0, 0.5, 0, 2], [0, 0, 0, 0]]
    assert data.y.tolist() == [1, -1]


def test_index_zero_shifts_nothing(tmp_path):
    data = read(tmp_path, "1 0:7 2:8\n")
    assert data.X.toarray().tolist() == [[7, 0, 8]]
    assert data.description.endswith("1 row, 3 features (indices 0 to 2), 1 class: 1 (1 row)")


def test_many_classes_are_counted_but_not_listed(tmp_path):
    description = read(tmp_path, "".join(f"{k} 1:1\n" for k in range(99))).description
    assert "99 classes" in description
    assert description.endswith("4 (1 row), ...")


@pytest.mark.parametrize("end", ["", "\n", "\n1 1:1\n"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("yes 1:1", "the label 'yes' is not a number"),
        ("1,2 1:1", "the label '1,2' is not a number"),
        ("1,0.5,2", "the label '1,0.5,2' is not a number"),
        ("1 0.5 2", "'0.5' is not index:value"),
        ("1 1:0,5", "'1:0,5' is not index:value"),
        ("1 1:1 2:", "'2:' is not index:value"),
        ("1 2:1 1:1", "sorted and unique"),
        ("1 1:1 1:1", "sorted and unique"),
        ("1 -1:1", "index -1 is negative"),
        ("1 1:2:3 4", "'1:2:3' is not index:value"),
        ("1 1:23:4", "'1:23:4' is not index:value"),
        ("1 1 :2", "'1' is not index:value"),
        ("1 1:1 qid:3", "'qid:3' is not index:value"),
        ("1 1:1 2:nan", "feature 2 has NaN"),
        ("1 1:1e999", "feature 1 has an infinite value"),
        ("nan 1:1", "nan is not a class label"),
        (f"1 {10**9}:1", "past the limit"),
        (f"1 {10**30}:1", "past the limit"),
    ],
)
def test_errors_name_the_line(tmp_path, line, message, end):
    with pytest.raises(InputError, match=f"data.txt, line 5: .*{message}"):
        read(tmp_path, f"# comment\n1 1:1\n\n-1\n{line}{end}")


@pytest.mark.parametrize("text", ["", "\n# nothing\n", "1\n-1\n"])
def test_a_file_without_data(tmp_path, text):
    with pytest.raises(InputError, match="has no data"):
        read(tmp_path, text)


def test_a_model_in_place_of_the_data():
    with pytest.raises(InputError, match="model first"):
        read_data(EXAMPLES / "rings.model")


def test_a_large_index_allocates_nothing(tmp_path):
    read(tmp_path, "1 1:1\n")  # the reader's imports are not to be counted
    tracemalloc.start()
    try:
        data = read(tmp_path, "1 99999999:1\n")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert data.X.shape == (1, 10**8)
    assert peak < 10**6
