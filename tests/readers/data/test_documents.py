"""A column of text reaches a text pipeline as it was written."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import SVC

from svmcheck import InputError
from svmcheck.readers.objects.sklearn_data import known_words, text_columns
from tests.readers.data.test_tables import read, written

TEXTS = [
    "# good film\n" + "I liked it; a lot\n" * 40 + "the end ",
    ' a "bad", bad film',
    "NA",
    "42",
    "meet 10:30",
    "très bien\r\nvraiment",
    "",
    "a long one " * 2000,
]
LABELS = ["pos", "neg"] * 4
REVIEWS = pd.DataFrame({"body": TEXTS, "mood": LABELS})
MODEL = {"texts": ("",), "words": frozenset(LABELS)}
TABLES = {
    "plain": REVIEWS.to_csv(index=False),
    "index": REVIEWS.to_csv(),
    "no header": REVIEWS.to_csv(index=False, header=False),
    "label first, tabs": REVIEWS[["mood", "body"]].to_csv(index=False, header=False, sep="\t"),
    "semicolons": REVIEWS.to_csv(index=False, sep=";").encode("cp1252"),
    "title": "Reviews\n\n" + REVIEWS.to_csv(index=False),
    "unused columns": REVIEWS.assign(user=list("abcdefgh"), stars=range(8)).to_csv(index=False),
    "blank names": REVIEWS.assign(a="", b="").to_csv(index=False, header=["v1", "v2", "", ""]),
}


@pytest.mark.parametrize("name", TABLES)
def test_documents_stay_as_they_were_written(tmp_path, name):
    data = read(tmp_path, TABLES[name], **MODEL)
    for rows in (data, read(tmp_path, TABLES[name], training=data, **MODEL)):
        assert (rows.X.tolist(), rows.y.tolist()) == (TEXTS, LABELS)


def test_a_workbook_of_documents(tmp_path):
    data = read(tmp_path, written(REVIEWS[:5].to_excel), **MODEL)
    assert data.X.tolist() == TEXTS[:5]


@pytest.mark.parametrize("header", [True, False])
def test_documents_of_one_length_or_past_the_limit_of_csv(tmp_path, header):
    texts = [f"one two three four five six w{k}" for k in range(9)] + ["word " * 40_000]
    table = pd.DataFrame({"body": texts, "stars": np.arange(10) % 2})
    assert read(tmp_path, table.to_csv(index=False, header=header), texts=("",)).X.tolist() == texts


def test_test_rows_need_no_label(tmp_path):
    data, texts = read(tmp_path, TABLES["plain"], **MODEL), ["fine; good", "bad, sad", "", "so so"]
    for index in (True, False):
        table = pd.DataFrame({"body": texts}).to_csv(index=index)
        test = read(tmp_path, table, training=data, **MODEL)
        assert (test.X.tolist(), test.y) == (texts, None)


def test_two_columns_of_prose(tmp_path):
    table = REVIEWS.assign(title=[f"part {k}" for k in range(8)]).to_csv(index=False)
    with pytest.raises(InputError, match=r"'body' or column 'title'\. Give --text"):
        read(tmp_path, table, **MODEL)
    assert read(tmp_path, table, text="body", **MODEL).X.tolist() == TEXTS


@pytest.mark.parametrize(
    ("table", "wanted", "words"),
    [
        ("a first one,\ngood film,pos\nbad film,neg\n", MODEL, "line 1.*the label is ''"),
        ("a first one\ngood film,pos\nbad film,neg\n", MODEL, "line 1: this row has 1 cell"),
        ("a very good film,Pos\ngood,pos\nbad,neg\n", MODEL, "--header or --no-header"),
        ("0,1\ngood film,1\nbad film,0\n", {"texts": ("",)}, "--header or --no-header"),
        ("text\ngood film\nbad film\n", MODEL, "no column of labels"),
        ("a,label\n1.5,pos\n2.5,neg\n", MODEL, "no column of text"),
        ("a,label\n1.5,pos\n2.5,neg\n", {"text": "a"}, "--text is for"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_no_document_is_lost_or_guessed(tmp_path, table, wanted, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, table, **wanted)


def test_columns_of_text_by_name(tmp_path):
    data = read(tmp_path, TABLES["plain"], names=("body",), texts=("body",))
    assert data.columns["body"].tolist() == TEXTS
    categories = read(tmp_path, "cap,odour,kind\nx,p,e\nb,n,p\n", names=("cap", "odour"))
    assert (categories.columns["odour"].tolist(), categories.y.tolist()) == (["p", "n"], ["e", "p"])


def by_name(column):
    return ColumnTransformer([("t", make_pipeline(CountVectorizer()), column)])


@pytest.mark.parametrize(
    ("step", "rows", "columns"),
    [
        (TfidfVectorizer(), TEXTS, ("",)),
        (make_union(CountVectorizer(), HashingVectorizer(n_features=8)), REVIEWS.body, ("",)),
        (by_name("body"), REVIEWS, ("body",)),
        (by_name(0), REVIEWS, ("body",)),
        ("passthrough", np.eye(8), ()),
    ],
)
def test_the_columns_that_a_model_takes_as_text(step, rows, columns):
    search = GridSearchCV(make_pipeline(step, SVC()), {"svc__C": [1]}, cv=2).fit(rows, LABELS)
    assert text_columns(search) == text_columns(search.best_estimator_) == columns


def test_the_words_of_several_outputs_and_of_several_folds():
    outputs = np.column_stack([LABELS, list("abcabcab")])
    assert known_words(MultiOutputClassifier(SVC()).fit(np.eye(8), outputs)) == {*LABELS, *"abc"}
    folds = cross_validate(SVC(), np.eye(8), LABELS, cv=2, return_estimator=True)
    assert known_words(folds) == set(LABELS)
