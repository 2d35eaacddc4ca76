"""Names of files that mean the same on Linux, macOS and Windows.

Files get copied between systems, and any system may mount a disk that ignores case. So these rules
hold everywhere.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from unicodedata import normalize

_STEM_BYTES = 200  # of the 255 that a file's name may have
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"(?i)^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|$))")
"""On Windows, con.html is the console."""


def folded(name: str) -> str:
    """Equal for names that a file system may take for one: by their case, or their accents' form.

    >>> folded("Zoe\\N{COMBINING DIAERESIS}.HTML") == folded("zoë.html")
    True
    """
    return normalize("NFD", normalize("NFD", name).casefold())


def identity(path: Path) -> Path | tuple[int, int]:
    """The same for every name and link of one file, even of one that is yet to be written."""
    real = Path(os.path.realpath(path))
    with suppress(OSError):
        if (status := real.stat()).st_ino:  # some network drives number every file 0
            return status.st_dev, status.st_ino
    return Path(folded(str(real)))


def safe_stem(text: str) -> str:
    """The text as the start of a file's name, to which a suffix is added.

    >>> safe_stem("a:b"), safe_stem("Con"), safe_stem("Conrad")
    ('a_b', 'Con_', 'Conrad')
    """
    stem = _FORBIDDEN.sub("_", text).encode()[:_STEM_BYTES].decode(errors="ignore")
    return _DEVICE.sub(r"\1_", stem)


def path_from(start: object, path: object, paths: ModuleType = os.path) -> str:
    """The relative path from a folder, with slashes. To another drive there is only a full one."""
    try:
        found = paths.relpath(str(path), str(start))
    except ValueError:
        found = paths.abspath(str(path))
    return str(found.replace(paths.sep, "/"))
