"""A pasted command gives its program the words that it was made from, and runs nothing else."""

import json
import shlex
import subprocess
import sys

import pytest

from svmcheck.runtime.shell import pasted

EVERYDAY = [
    "fit.py:fit",
    "linear,rbf",
    "my file.py",
    "R&D",
    "a|b>c",
    "a^b",
    "it's",
    "(x);",
    "*",
    "",
]
ON_WINDOWS = [r"C:\my models\a.json", r"\\server\c$\a", "50% of", "my%20fit.py", "Zoë!", "~", "@a"]
ACTIVE = ["$(echo ran)", "`echo ran`", "$HOME", "%PATH%", "a\necho ran", "”; echo ran; “"]


def test_this_systems_shell_passes_on_every_word(tmp_path):
    words = [
        *EVERYDAY,
        *ON_WINDOWS,
        'a" & echo ran & "',
        "a b\\",
        *ACTIVE * (sys.platform != "win32"),
    ]
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = pasted(sys.executable, "echo.py", *words)
    assert json.loads(subprocess.check_output(line, shell=True, cwd=tmp_path)) == words


def test_a_command_within_a_command_is_split_into_its_words_again():
    words = [*EVERYDAY, *ON_WINDOWS, *ACTIVE]
    (inner,) = shlex.split(pasted(pasted(*words, platform="linux"), platform="linux"))
    assert shlex.split(inner) == words


def test_everyday_words_are_written_alike_on_every_system():
    line = """fit.py:fit linear,rbf "my file.py" "R&D" "a|b>c" "a^b" "it's" "(x);" "*" """ + '""'
    assert {pasted(*EVERYDAY, platform=each) for each in ("linux", "darwin", "win32")} == {line}


@pytest.mark.parametrize(
    ("word", "written"),
    [
        *((word, f'"{word}"') for word in ON_WINDOWS),
        ("a b\\", r'"a b\\"'),
        (r"a\" & b", r'"a\\"" & b"'),
        ("$(echo ran)", '"?(echo ran)"'),
        ("`a`", '"?a?"'),
        ("%PATH%", '"?PATH%"'),
        ("a\nb", '"a?b"'),
        ("”; b", '"?; b"'),
    ],
)
def test_nothing_is_left_for_cmd_or_powershell_to_act_on(word, written):
    assert pasted(word, platform="win32") == written
