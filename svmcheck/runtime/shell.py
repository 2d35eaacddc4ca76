"""Commands to paste into a shell, in which users' text stays text."""

import re
import shlex
import sys

_BARE = re.compile(r"[\w+=:./-]+(,[\w+=:./-]+)*")
_ACTIVE_IN_QUOTES = re.compile(r'["“”„$`%!\\\x00-\x1f]')  # in one shell or another
_UNQUOTABLE = re.compile(r"[“”„`\x00-\x1f]|\$(?=[^\\/ ])|%(?=[A-Za-z_=])")
"""What cmd.exe or PowerShell acts on within double quotes. Neither knows the other's escapes."""


def pasted(*words: str, platform: str = sys.platform) -> str:
    r"""The words as a command line, or as a part of one.

    A report is often read on another system than made it, so double quotes are preferred: sh,
    cmd.exe and PowerShell all have them. On Windows there is no telling which of the last two will
    get the line, so the rare character that no quoting keeps from both becomes a question mark.

    >>> print(pasted("svmcheck", "check", "R&D case.json"))
    svmcheck check "R&D case.json"
    >>> print(pasted(r"C:\my models\$(a).json", platform="win32"))
    "C:\my models\?(a).json"
    """
    return " ".join(_quoted(word, platform) for word in words)


def _quoted(word: str, platform: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if platform != "win32" and _ACTIVE_IN_QUOTES.search(word):
        return shlex.quote(word)
    # A Windows program halves the backslashes before a quote, and reads two quotes as one.
    inner = re.sub(r'(\\+)(?="|$)', r"\1\1", _UNQUOTABLE.sub("?", word)).replace('"', '""')
    return f'"{inner}"'
