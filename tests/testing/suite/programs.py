"""Small programs that speak the line protocol, or fail to."""

import sys
import textwrap

import svmcheck
from svmcheck import Problem

LOOP = """\
import json, os, signal, subprocess, sys, time
def say(text): print(text, flush=True)
def answer(**more): say(json.dumps({{"w": [C], "b": os.getpid()}} | more))
{before}
for line in sys.stdin:
    case = json.loads(line)
    C = case["problem"]["C"]
    print("log of", C, file=sys.stderr, flush=True)
    if C != 13:
        answer()
        continue
{unlucky}
"""


def problem(C):
    return Problem([[0.0], [1.0]], ["no", "yes"], C=C)


UNLUCKY = problem(13)


def arguments(unlucky="answer()", before=""):
    """It answers with C as w and its process id as b. At C = 13 it runs `unlucky` instead."""
    source = LOOP.format(before=before, unlucky=textwrap.indent(unlucky, "    "))
    return [sys.executable, "-S", "-c", source]


def program(unlucky="answer()", before=""):
    return svmcheck.command(arguments(unlucky, before))
