import re

import pytest
from typer.main import get_command

from svmcheck.cli.app import app
from tests.cli.program import svmcheck, unwrapped

COMMANDS = get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_explained_in_plain_text_within_80_columns(name):
    text = svmcheck(name, "--help").stdout
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= 80
    assert not re.search(r"<\w+>|\[default|\[required|\bNone\b|Other options", text)
    for parameter in COMMANDS[name].params:
        if not parameter.hidden:
            assert "".join(parameter.help.split()) in "".join(text.split())
        if parameter.param_type_name == "option":
            assert re.search(rf"^  (-\w, )?{parameter.opts[0]}\b", text, re.MULTILINE)


def test_each_command_is_introduced_by_a_whole_sentence():
    text = svmcheck("--help").stdout
    for name, command in COMMANDS.items():
        assert f"{name} {command.help.splitlines()[0]}" in unwrapped(text)
    assert "..." not in text.partition("Commands:")[2]
