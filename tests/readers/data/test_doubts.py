"""A table with two readings stops, and the model or an option settles which is meant."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from svmcheck import InputError
from tests.readers.data.test_tables import BODY, CLEAN, FRAME, X, read, written, y

WORDS = FRAME.assign(kind=np.where(y == 3, "Y", "N")).to_csv(index=False, header=False)
FLAG = np.arange(12) // 2 % 2
SEX = np.where(FLAG, "f", "m")


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("line", "body", "wanted"),
    [
        ("1,2,3,4", BODY, {"kind": "regression", "label": "-1"}),
        ("2019,2020,2021,2022", BODY, {"kind": "regression", "label": "-1"}),
        ("0.25,0.5,0.75,3", BODY, {}),
        ("907,112,530,7", BODY, {}),
        ("400,410,420,Y", WORDS, {}),
        ("0.3141592653589793,-0.2718281828459045,0.1414213562373095,y", WORDS, {}),
        ("0.3141592653589793,-0.2718281828459045,0.1414213562373095,label", WORDS, {}),
        ("low,mid,high,N", WORDS, {}),
        ("none,none,none,Y", WORDS, {}),
        ("n.d.,n.d.,n.d.,56", BODY, {}),
        ("1.5kg,2.5kg,3.5kg,kind", BODY, {}),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_first_line_with_two_readings(tmp_path, line, body, wanted):
    with pytest.raises(InputError, match=r"line 1: .* Give --header or --no-header"):
        read(tmp_path, f"{line}\n{body}", **wanted)
    assert_array_equal(read(tmp_path, f"{line}\n{body}", header=True, **wanted).X, X)


def test_a_first_line_that_is_said_to_be_a_row(tmp_path):
    assert_array_equal(read(tmp_path, f"0,1,2,3\n{BODY}", header=False).X, [[0, 1, 2], *X])


def test_what_the_model_or_the_label_says_of_the_first_line(tmp_path):
    text = f"0.3141592653589793,-0.2718281828459045,0.1414213562373095,y\n{WORDS}"
    assert len(read(tmp_path, text, words=frozenset("yYN")).y) == 13
    assert len(read(tmp_path, f"low,mid,high,N\n{WORDS}", label="N").y) == 12
    assert len(read(tmp_path, f"a,b,c,Y\n{WORDS}").y) == 12
    named = read(tmp_path, f"5,1,2,3\n{BODY}", names=("5", "1", "2"))
    assert_array_equal(named.columns["5"], X[:, 0])


def test_numbers_name_columns_of_whole_numbers(tmp_path):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(2, (12, 6))).assign(kind=y)
    for frame in (counts.set_axis(range(7), axis=1), counts):
        assert_array_equal(read(tmp_path, frame.to_csv(index=False), label="-1").y, y)


def test_the_first_row_of_a_grid_is_not_taken_for_the_header_of_pandas(tmp_path):
    text = "\n".join(f"{t:g},{np.cos(t):g},{t > 0.5:d}" for t in np.arange(12) / 13)
    with pytest.raises(InputError, match="--header or --no-header"):
        read(tmp_path, text)


@pytest.mark.parametrize("draw", ["normal", "lognormal", "poisson", "binary"])
def test_ordinary_tables_hardly_ever_stop(tmp_path, draw):
    rng, stops = np.random.default_rng(0), 0
    for n, d in [(10, 2), (10, 5), (40, 3), (40, 12)] * 15:
        rows = rng.integers(2, size=(n, d)) if draw == "binary" else getattr(rng, draw)(size=(n, d))
        rows = rows[np.argsort(rows[:, 0])].round(2)
        text = "\n".join(",".join(f"{v:g}" for v in (*row, k % 2)) for k, row in enumerate(rows))
        try:
            assert_array_equal(read(tmp_path, text, label="-1").X, rows)
        except InputError:
            stops += 1
    assert stops <= 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"#N/A,1,2,3\n{BODY}", "line 1, column 0.*missing"),
        (f"?,?,?,?\n{BODY}", "line 1.*fill it in"),
        (f"#REF!,#REF!,#REF!,#REF!\n{BODY}", "line 1"),
        ("1.5,a\n2.5,b\nnone,a\n3.5,b\n4.5,a\n5.5,b\n", "line 3.*not a number"),
        (f"a,b,c,kind\nlow,mid,high,Y\n{WORDS}", "line 2.*not a number"),
        (f"1.5,,0.5,3\n{CLEAN}", "line 2: this looks like a header, but there is data above it"),
        ("a,b,kind\n3,25,2,74,1\n1,5,7,31,0\n4,75,0,2,1\n", "3 names for 5 columns.*--no-header"),
        (f"a,b,c\n{BODY}", "3 names for 4 columns.*--index"),
        ("a;kind\n1.250;0\n987;1\n2.125;1\n", "line 2.*decimal point or a thousands separator"),
        (FRAME.to_csv() + "Total,1,2,3,3\n", "line 14.*'Total'"),
        (FRAME.assign(sample_weight=2).iloc[:, [4, 0, 3]].to_csv(), "--sample-weight"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_no_line_is_lost_or_misread(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_title_of_several_cells_above_the_data(tmp_path):
    assert_array_equal(read(tmp_path, f"North,spring\n{BODY}", header=False).X, X)
    assert_array_equal(read(tmp_path, f"North,spring\n\n{BODY}").X, X)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("week", np.arange(12)),
        ("rank", np.arange(12) * 5 % 12 + 1),
        ("NO", np.arange(12) * 3 + 20),
        ("", np.arange(12) % 8),
        (None, np.arange(12)),
    ],
)
def test_an_index_or_a_feature(tmp_path, name, column):
    text = FRAME.set_axis(column).to_csv(index_label=name, header=name is not None)
    with pytest.raises(InputError, match=r"--index to leave it out, or --no-index"):
        read(tmp_path, text)
    for wanted in ({"index": True}, {"features": 3}):
        assert_array_equal(read(tmp_path, text, **wanted).X, X)
    for wanted in ({"index": False}, {"features": 4}):
        assert_array_equal(read(tmp_path, text, **wanted).X, np.column_stack([column, X]))


def test_any_first_column_may_be_called_an_index(tmp_path):
    text = FRAME.set_axis([f"ship {k}" for k in range(12)]).to_csv(header=False)
    assert_array_equal(read(tmp_path, text, index=True).X, X)


def test_a_one_class_table_with_a_counter(tmp_path):
    text = csv(week=range(12), a=X[:, 0], label=y)
    data = read(tmp_path, text, kind="one_class", features=2)
    assert data.names == ("week", "a")


def test_the_index_that_pandas_records_in_parquet(tmp_path):
    frame, path = FRAME.assign(ship=X[:, 0] * 2), tmp_path / "plain"
    recorded = json.dumps({"index_columns": ["ship", {"kind": "range"}]})
    duckdb.from_df(frame).query(
        "t", f"COPY t TO '{path}' (FORMAT parquet, KV_METADATA {{pandas: '{recorded}'}})"
    )
    for index in (None, False):
        assert_array_equal(read(tmp_path, path.read_bytes(), index=index).X, X)
    with pytest.raises(InputError, match="Leave out --no-header"):
        read(tmp_path, path.read_bytes(), header=False)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (csv(sex=SEX, a=X[:, 0], cured=y), {}),
        (csv(cured=y, a=X[:, 0], sex=SEX), {}),
        (csv(a=X[:, 0], sex=SEX, cured=y, b=X[:, 1]), {}),
        (csv(sex=SEX, a=X[:, 0], grade=np.arange(12) % 3), {}),
        (csv(sex=FLAG, a=X[:, 0], cured=1 - FLAG, b=X[:, 1]), {}),
        (csv(cured=y, **{"class": FLAG}, a=X[:, 0]), {}),
        (csv(label=SEX, a=X[:, 0], target=X[:, 1]), {}),
        (csv(price=X[:, 0], x=X[:, 1], y=X[:, 2]), {"kind": "regression"}),
        (csv(**{"class": y}, a=X[:, 0], price=X[:, 1]), {"kind": "regression"}),
    ],
    ids=lambda value: value.partition("\n")[0] if isinstance(value, str) else "",
)
def test_two_columns_that_could_be_the_label(tmp_path, text, wanted):
    with pytest.raises(InputError, match=r"does not show which .* Give --label"):
        read(tmp_path, text, **wanted)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (csv(sex=SEX, a=X[:, 0], cured=y), {"words": frozenset("fm")}),
        (csv(visits=np.arange(12) % 5, a=X[:, 0], sex=SEX), {}),
        (csv(tall=y, old=FLAG[::-1], sex=SEX), {}),
    ],
    ids=["known to the model", "beside counts", "beside binary features"],
)
def test_a_text_label_without_a_rival(tmp_path, text, wanted):
    assert_array_equal(read(tmp_path, text, **wanted).y, SEX)


def test_cells_are_text_where_the_model_knows_them_as_text(tmp_path):
    text = "zone,shift,insured,hours,kind\n01,0,True,NA,0\n02,1,,7,1\n01,1,False,8,1\n"
    names, words = ("zone", "shift", "insured", "hours"), frozenset({"01", "02", "0", "1"})
    data = read(tmp_path, text, names=names, words=words)
    assert data.y.tolist() == ["0", "1", "1"]
    assert [str(data.columns[name].tolist()) for name in names] == [
        "['01', '02', '01']", "[0.0, 1.0, 1.0]", "[True, nan, False]", "[nan, 7.0, 8.0]",
    ]  # fmt: skip


def test_a_number_that_names_one_column_and_places_another(tmp_path):
    with pytest.raises(InputError, match="Give --label -2 or -1"):
        read(tmp_path, f"1,2,3,4\n{BODY}", header=True, label="3")


def test_two_columns_of_a_name_that_the_model_needs(tmp_path):
    with pytest.raises(InputError, match="more than one column 'a'"):
        read(tmp_path, f"a,a,b,kind\n{BODY}", names=("a", "b"))


@pytest.mark.parametrize(
    ("arrays", "wanted", "message"),
    [
        ({"X": FRAME, "y": y[1:]}, {}, r"'y' has the shape \(11,\).* need the shape \(12,\)"),
        ({"X": FRAME, "y": np.eye(2)[FLAG]}, {}, r"\(12, 2\).*argmax"),
        ({"X": X, "y": y[None], "fold": FLAG}, {}, r"'y' has the shape \(1, 12\)"),
        ({"arr_0": FRAME, "arr_1": y[1:]}, {}, "'arr_1' has the shape"),
        ({"X": X, "y": y, "t": y[1:]}, {"label": "t"}, "'t' has the shape"),
        ({"X": X, "outcome": y[1:], "group": FLAG}, {}, "'outcome' has the shape"),
        ({"X": X, "targets": np.eye(2)[FLAG], "fold": FLAG}, {}, "'targets' has the shape"),
        ({"X": FRAME}, {}, "no vector of labels.*--label"),
        ({"X": X, "weights": FLAG + 1}, {}, "no vector of labels"),
        ({"X": X, "y": y, "sample_weight": FLAG + 1}, {}, "--sample-weight"),
        ({"X": X, "y": y}, {"index": True}, "Leave out --header and --index"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_whose_labels_are_in_doubt(tmp_path, arrays, wanted, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, written(np.savez, **arrays), **wanted)


@pytest.mark.parametrize(
    ("arrays", "wanted"),
    [
        ({"X": FRAME}, {"features": 3}),
        ({"X": X, "y": y, "labels": ["no", "yes"]}, {}),
        ({"X": X, "t": y, "classes": ["no", "yes"]}, {}),
        ({"X": FRAME, "y": y[1:]}, {"label": "-1"}),
        ({"table": FRAME, "columns": list(FRAME), "seed": 1}, {}),
        ({"X_train": X, "y_train": y, "X_test": X[:4], "y_test": y[:4]}, {}),
    ],
)
def test_an_archive_whose_labels_are_settled(tmp_path, arrays, wanted):
    assert_array_equal(read(tmp_path, written(np.savez, **arrays), **wanted).y, y)


def test_libsvm_data_has_no_header(tmp_path):
    with pytest.raises(InputError, match="Leave out --header"):
        read(tmp_path, "1 1:2\n-1 1:3\n", header=True)
