"""Read whole files, with errors that name the file."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from svmcheck.limits import FILE_BYTES
from svmcheck.model.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]


_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_CHUNK = 2**18


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, unpacked if it is gzip, bzip2 or xz."""
    try:
        with as_path(path).open("rb") as file:
            content = _within_limit(path, file)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    for signature, unpacker in _UNPACKERS.items():
        if content.startswith(signature):
            try:
                return _within_limit(path, unpacker(io.BytesIO(content)))
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"{path} cannot be unpacked: {error}. Copy it again.") from None
    return content


def as_text(path: FilePath, content: bytes) -> str:
    """UTF-8, without a byte-order mark and with \\n line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. If it is text, save it as UTF-8.") from None


def read_text(path: FilePath) -> str:
    return as_text(path, read_bytes(path))


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or path == "" or "\0" in str(path):
        raise InputError(f"Expected the path of a file, not {path!r:.60}.")
    return Path(path)


def require_small_archive(archive: zipfile.ZipFile) -> None:
    """Raises a ValueError, which the reader reports along with any other damage."""
    if sum(member.file_size for member in archive.infolist()) > FILE_BYTES:
        raise ValueError(f"it unpacks to more than {FILE_BYTES:,} bytes")


def _within_limit(path: FilePath, stream: BinaryIO) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        content.write(chunk)
        if content.tell() > FILE_BYTES:
            raise InputError(
                f"{path} holds more than {FILE_BYTES:,} bytes. Load data of that size in Python."
            )
    return content.getvalue()
