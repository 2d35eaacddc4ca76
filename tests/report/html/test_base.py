import matplotlib
import pytest

from svmcheck import InputError, Problem, Solution, check
from svmcheck.records.grid import grid_over, nodes
from svmcheck.report.html import page
from svmcheck.report.html.canvas import MARGINS, Key, drawing
from svmcheck.report.html.destination import require_writable, write_report
from svmcheck.report.html.svg import with_unique_ids
from tests.examples import blobs
from tests.report.html.results import html_of
from tests.shared import ROOT

AWKWARD = '$x^$ <b>&"漢\x00\ud800'
SHOWN = '$x^$ <b>&"漢\\x00\\ud800'

GALLERY = """{% extends "base.html" %}{% import "macros.html" as ui %}
{% block title %}Gallery{% endblock %}{% block kicker %}{{ text }}{% endblock %}
{% block main %}<h1>{{ text }}</h1>
{% for status in ("pass", "fail", "inconclusive", "not_applicable") %}{{ ui.badge(status) }}
{% endfor %}<div class="figures">
{% for plot in plots %}{% call ui.figure(plot, "Data") %}{{ text }}{% endcall %}{% endfor %}</div>
{% call ui.table("Wide", range(40)) %}<tr><td>1</td></tr>{% endcall %}{{ ui.code("x" * 300) }}
{% endblock %}
{% block footer %}{{ ui.provenance({"svmcheck": "1"}, 0, 0.01, "f" * 64, text) }}{% endblock %}"""


def drawn():
    X, y = blobs()
    grid = grid_over(X)
    with drawing(AWKWARD, "up", rows=len(y)) as canvas:
        canvas.boundary(grid, nodes(grid).sum(axis=1))
        canvas.classes(*X.T, y, (AWKWARD, "other"))
        canvas.note(X[0], AWKWARD)
        return canvas.plot(AWKWARD)


def gallery(plots):
    template = page._environment().from_string(GALLERY)
    return with_unique_ids(template.render(plots=plots, text=AWKWARD))


def test_equal_plots_share_a_page_and_their_labels_stay_text(open_report):
    tab = open_report(gallery([drawn()] * 2))
    assert tab.inner_text("h1") == SHOWN
    assert tab.locator(".plot text").all_text_contents().count(SHOWN) == 4


def test_the_legend_lists_once_what_was_drawn_with_a_label():
    grid, dots = [[0, 1], [0, 1]], Key("circle", "ink", "dots")
    with drawing() as canvas:
        canvas.boundary(grid, [2, 3, 4, 5], Key("line", "ink", "f = 0"))
        canvas.contour(grid, [2, 3, 4, 5], [-1, 1], MARGINS)
        canvas.marks([], [], Key("cross", "fail", "no rows"))
        canvas.line([0, 1], [0, 1])
        canvas.marks([0], [0], dots)
        canvas.marks([1], [1], dots)
        assert [key.label for key in canvas.plot("").keys] == ["dots", "f = 0, not in view"]


def test_plots_follow_the_theme(open_report):
    tab, inks = open_report(gallery([drawn()])), []
    for scheme in ("dark", "light"):
        tab.emulate_media(color_scheme=scheme)
        inks.append(tab.locator(".plot text").last.evaluate("e => getComputedStyle(e).fill"))
    assert inks[0] != inks[1]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ('<div style="width:500px">x</div>', "sideways overflow"),
        ('<link rel="stylesheet" href="absent.css">', "console errors"),
        ('<a href="#nowhere">x</a>', "dead links"),
    ],
)
def test_an_unsound_page_is_caught(open_report, fault, message):
    with pytest.raises(AssertionError, match=message):
        open_report(gallery([]).replace("<main>", f"<main>{fault}"))


def test_the_users_matplotlib_neither_matters_nor_changes():
    expected = drawn()
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        before = dict.copy(matplotlib.rcParams)
        assert drawn() == expected
        assert dict.copy(matplotlib.rcParams) == before


@pytest.mark.parametrize("value", [0.0, 1e-320, 1e150])
def test_degenerate_data_can_be_drawn(value):
    problem = Problem([[value, value], [-value, value]], [-1, 1])
    assert 'class="plot"' in html_of(check(problem, Solution(w=[1e158, 0], b=0)))


def test_a_report_makes_its_folders_but_checking_does_not(tmp_path):
    path = require_writable(tmp_path / "a" / "b" / "report.html")
    assert not list(tmp_path.iterdir())
    write_report(path, "text")
    assert [file.read_text() for file in path.parent.iterdir()] == ["text"]


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "a directory"), ("data.txt", "not a report"), ("data.txt/r.html", "Not a directory")],
)
def test_a_bad_path_is_refused(tmp_path, name, message):
    (tmp_path / "data.txt").write_text("1 1:0\n")
    with pytest.raises(InputError, match=message):
        write_report(tmp_path / name, "text")


def test_a_report_replaces_a_report_under_any_name(tmp_path):
    (tmp_path / "old.txt").write_bytes((ROOT / "reports" / "sample.html").read_bytes())
    write_report(tmp_path / "old.txt", gallery([]))
    write_report(tmp_path / "old.txt", "text")
    assert (tmp_path / "old.txt").read_text() == "text"


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2\n",
        '<!doctype html>\n<html lang="en">\n<head><title>Notes · svmcheck</title></head>Mine',
        '{"X": [[0], [1]], "y": [0, 1], "problem": {"C": 1}, "solution": {"w": [2]}}',
    ],
)
def test_a_report_replaces_nothing_else_whatever_its_name(tmp_path, content):
    (tmp_path / "page.html").write_text(content, "utf-8")
    with pytest.raises(InputError, match="not a report of svmcheck"):
        write_report(tmp_path / "page.html", "text")
    assert (tmp_path / "page.html").read_text("utf-8") == content
