"""The commands, flags and exit codes that scripts rely on."""

import json

import pytest
from typer.main import get_command

from svmcheck.cli.app import app
from tests.cli.program import svmcheck
from tests.surface import promise
from tests.surface.promise import SAVED, assert_as_promised

PROGRAM = get_command(app)
COMMANDS = {"": PROGRAM, **PROGRAM.commands}


def test_commands():
    assert_as_promised(COMMANDS, promise.COMMANDS)


@pytest.mark.parametrize("name", promise.COMMANDS)
def test_arguments_and_flags(name):
    shown = [each for each in COMMANDS[name].params if not each.hidden]
    arguments = [each.name.upper() for each in shown if each.param_type_name == "argument"]
    options = [each for each in shown if each.param_type_name == "option"]
    flags = [
        flag + "=" * (not option.is_flag)
        for option in options
        for flag in (*option.opts, *option.secondary_opts)
    ]
    assert_as_promised([*arguments, *flags], promise.COMMANDS[name])
    assert arguments == promise.COMMANDS[name].split()[: len(arguments)]
    assert not any(option.required for option in options)


@pytest.mark.parametrize(
    ("command", "file", "verdict", "code"),
    [
        ("check", "case.json", "pass", 0),
        ("check", "case_failure.json", "fail", 1),
        ("report", "audit_inconclusive.json", "inconclusive", 3),
    ],
)
def test_the_exit_code_of_each_verdict(command, file, verdict, code):
    run = svmcheck(command, SAVED / file, "--json")
    assert (json.loads(run.stdout)["verdict"], run.returncode) == (verdict, code)


@pytest.mark.parametrize("argument", ["absent.json", "--unknown-flag"])
def test_bad_input_exits_with_2_and_is_told_on_standard_error(argument):
    run = svmcheck("check", argument, "--json")
    assert (run.returncode, run.stdout, argument in run.stderr) == (2, "", True)
