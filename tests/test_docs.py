"""The examples in the README and the manual run as they stand, and their links lead somewhere."""

import json
import re
import shlex
import shutil

import pytest

from tests.cli.program import svmcheck, unwrapped
from tests.shared import ROOT

README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "reports" / "README.md", *MANUAL]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)

SLOW = re.compile(r"svmcheck (demo|test |grade |claims --)")

# These take a minute or need the reader's own program, and tests/cli runs their like.
ONLY_PARSED = re.compile(r"--command |--baseline |svmcheck claims --")

# A newcomer should finish the manual.
MOST_WORDS = 15_000


def blocks(page, language):
    return [text for name, text in FENCED.findall(page.read_text("utf-8")) if name == language]


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def commands(page):
    """Each `svmcheck` command, with the output that the page shows for it."""
    lines = [(line, "") for block in blocks(page, "sh") for line in block.splitlines()]
    lines += [block.removeprefix("$ ").split("\n", 1) for block in blocks(page, "console")]
    return [(line, shown) for line, shown in lines if line.startswith("svmcheck ")]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def each_page(having=bool):
    pages = filter(having, PAGES)
    return pytest.mark.parametrize("page", list(pages), ids=lambda p: str(p.relative_to(ROOT)))


@pytest.fixture
def clone(tmp_path):
    """A folder that has the examples, and that the pages may write to."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


@each_page(lambda page: blocks(page, "python"))
def test_python_examples(page, monkeypatch, clone):
    monkeypatch.chdir(clone)
    monkeypatch.syspath_prepend(ROOT)
    names = {"__name__": "example"}
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), names)
    for name, test in names.items():
        if name.startswith("test_") and not hasattr(test, "fit"):  # the commands run a suite
            test()


def as_tested(page):
    slow = any(SLOW.match(line) for line, _ in commands(page))
    return pytest.param(page, id=str(page.relative_to(ROOT)), marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize("page", [as_tested(page) for page in PAGES if commands(page)])
def test_shell_examples(page, clone):
    for line, shown in commands(page):
        words = shlex.split(line, comments=True)[1:]
        run = svmcheck(*words, *["--help"] * bool(ONLY_PARSED.search(line)), cwd=clone)
        stated = re.search(r"# exits (\d)", line)
        assert run.returncode == (int(stated[1]) if stated else 0), (line, run.stderr)
        for excerpt in shown.split("[...]"):
            assert unwrapped(excerpt) in unwrapped(run.stdout), line


def test_the_case_file_shown_is_the_example():
    (shown,) = blocks(ROOT / "docs" / "reference" / "files.md", "json")
    example = (ROOT / "examples" / "wrong_intercept.json").read_text("utf-8")
    assert json.loads(shown) == json.loads(example)


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*/pytest .*", README.read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")


@each_page()
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((docs/.*?)\)", prose(README).partition("## Manual")[2])
    assert sorted(ROOT / name for name in listed) == MANUAL


@each_page(MANUAL.__contains__)
def test_each_page_starts_with_an_example(page):
    assert FENCED.search(page.read_text("utf-8").partition("\n## ")[0])


def test_the_manual_is_short():
    assert sum(len(page.read_text("utf-8").split()) for page in [README, *MANUAL]) <= MOST_WORDS


def test_pages_that_the_source_names_exist():
    for folder in ("svmcheck", "benchmarks", "examples", "tests"):
        for source in (ROOT / folder).rglob("*.py"):
            for name in re.findall(r"docs/[\w/-]+\.md", source.read_text("utf-8")):
                assert (ROOT / name).exists(), f"{source} names {name}"


@each_page()
def test_files_that_a_page_names_exist(page):
    for name in re.findall(r"`((?:[a-z_]+/)+\w+\.py)`", prose(page)):
        assert any(ROOT.glob(f"svmcheck/**/{name}")) or (ROOT / name).exists(), name
