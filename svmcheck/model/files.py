"""Read whole files, and write one without destroying another. Errors name the file.

Every output of svmcheck goes through `Output`.
"""

import bz2
import gzip
import io
import lzma
import os
import shutil
import stat
import sys
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from svmcheck.limits import FILE_BYTES
from svmcheck.model.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]


_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32", "cp1252": "Windows-1252"}
_CHUNK = 2**18
_HEAD_BYTES = 2**17  # ten times the styles of a report, after which it names its maker
_STREAMS = {1: "standard output", 2: "standard error"}


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, unpacked if it is gzip, bzip2 or xz."""
    try:
        with as_path(path).open("rb") as file:
            require_small(path, os.fstat(file.fileno()).st_size)
            held = io.BytesIO()
            held.writelines(within_limit(path, _chunks(file)))  # a pipe does not tell its size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    content = held.getvalue()
    for signature, unpacker in _UNPACKERS.items():
        if content.startswith(signature):
            return unpacked(path, content, unpacker)
    return content


def unpacked(path: FilePath, content: bytes, unpacker: Callable[[BinaryIO], Any]) -> bytes:
    """A first pass only counts, so that content past the limit is never held."""
    try:
        size = sum(map(len, within_limit(path, _chunks(unpacker(io.BytesIO(content))))))
        return bytes(unpacker(io.BytesIO(content)).read(size))
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Copy it again.") from None


def packed(path: FilePath, content: bytes) -> bytes:
    """Compressed, if the name of the file says so."""
    packer: Any = {".gz": gzip, ".bz2": bz2, ".xz": lzma}.get(as_path(path).suffix)
    return content if packer is None else bytes(packer.compress(content))


def decoded(path: FilePath, content: bytes) -> tuple[str, str]:
    """The text, without a byte-order mark, and the name of its encoding."""
    from charset_normalizer import from_bytes

    # With no sample to judge by its language, the first encoding that fits every byte is taken.
    # Judging would misread short files, and tables, which have few words.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(
            f"{path} is not UTF-8, Windows-1252 or UTF-16 with a byte-order mark, or has NUL bytes "
            "in it. If it is text, save it as UTF-8 without those."
        )
    return str(match), _ENCODINGS[match.encoding]


def as_text(path: FilePath, content: bytes) -> str:
    """With \\n line ends."""
    return with_newlines(decoded(path, content)[0])


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: FilePath) -> str:
    return as_text(path, read_bytes(path))


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or path == "" or "\0" in str(path):
        raise InputError(f"Expected the path of a file, not {path!r:.60}.")
    return Path(path)


def require_small(path: FilePath, size: float) -> None:
    if size > FILE_BYTES:
        raise InputError(
            f"{path} holds more than {FILE_BYTES:,} bytes. Load data of that size in Python."
        )


def require_small_archive(archive: zipfile.ZipFile) -> None:
    """Raises a ValueError, which the reader reports along with any other damage."""
    if sum(member.file_size for member in archive.infolist()) > FILE_BYTES:
        raise ValueError(f"it unpacks to more than {FILE_BYTES:,} bytes")


def within_limit(path: FilePath, chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        require_small(path, size := size + len(chunk))
        yield chunk


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    return iter(partial(stream.read, _CHUNK), b"")


@dataclass(frozen=True)
class Output:
    """A kind of file that svmcheck writes. It replaces only its own kind, or an empty file.

    The content decides, not the name. A read-only file, a folder, a device and a pipe are refused.

    Attributes:
        name: What a message calls it.
        recognises: Whether the file at this path, which starts with these bytes, is one.
        makes_folders: Whether missing folders are made on the way.
    """

    name: str
    recognises: Callable[[Path, bytes], bool]
    makes_folders: bool = False

    def require_writable(self, path: FilePath) -> Path:
        """Refuse a path that cannot take the file, or holds another. Nothing is left behind."""
        with _naming(path):
            self._inspect(path)
        return Path(path)

    def write(self, path: FilePath, content: str | bytes) -> None:
        """Atomically: a reader sees the old file or the new one. A symbolic link is followed."""
        with _naming(path):
            target, old = self._inspect(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            _replace(target, old, content.encode() if isinstance(content, str) else content)

    def _inspect(self, named: FilePath) -> tuple[Path, os.stat_result | None]:
        """The file that the path leads to, with its status if it exists."""
        path = as_path(named)
        if os.fspath(named).endswith(("/", os.sep)):  # which a Path would drop
            raise InputError(f"Cannot write {named}: it is a directory. Name a file in it.")
        target = Path(os.path.realpath(path))
        try:
            old = (path if path.exists() else target).stat()  # a pipe has no real path
        except FileNotFoundError:
            old = None
        if old is not None and (obstacle := self._obstacle(target, old)):
            raise InputError(f"Cannot write {path}: {obstacle}. Name another file.")
        folder = next(filter(Path.exists, target.parents), None)  # a drive may be missing too
        if folder is None or (folder != target.parent and not self.makes_folders):
            raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
        # Not with tempfile, which on Windows tries name after name in a folder that is closed.
        (probe := _draft_in(folder)).touch()
        probe.unlink()
        return target, old

    def _obstacle(self, target: Path, old: os.stat_result) -> str | None:
        if not stat.S_ISREG(old.st_mode):  # before it is opened, which a pipe would block
            return "it is a directory" if stat.S_ISDIR(old.st_mode) else "it is not a regular file"
        if stream := stream_into(target):
            return f"{stream} goes to it"
        with target.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if head and not self.recognises(target, head):
            return f"it exists and is not {self.name}, so it will not be replaced"
        if not (old.st_mode & 0o222 and os.access(target, os.W_OK)):  # root may write to any
            return "it is read-only"
        return None


def stream_into(path: Path) -> str | None:
    """The standard stream that was redirected to this regular file or pipe, if one was."""
    for descriptor, name in _STREAMS.items():
        with suppress(OSError):
            redirected = path.is_file() or path.is_fifo()
            if redirected and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return name
    return None


@contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Windows replaces no file that is open, as grades.csv may be in Excel.
        held = sys.platform == "win32" and isinstance(error, PermissionError)
        remedy = " If another program has it open, close it there." * held
        raise InputError(f"Cannot write {path}: {error.strerror}.{remedy}") from None


def _draft_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.tmp"


def _replace(target: Path, old: os.stat_result | None, content: bytes) -> None:
    draft = _draft_in(target.parent)
    # Whoever opens the draft keeps that access, so it starts private.
    opener = partial(os.open, mode=0o666 if old is None else 0o600)
    try:
        with open(draft, "xb", opener=opener) as file:
            if old is not None:
                _inherit(draft, target, old)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # or a crash could leave neither file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _inherit(draft: Path, target: Path, old: os.stat_result) -> None:
    """Give the draft the old file's mode, and its owner and group where that is allowed."""
    new = draft.stat()
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        with suppress(OSError):  # a member may set the group, but only root the owner
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    if draft.stat().st_gid == old.st_gid:
        shutil.copystat(target, draft)  # with its access control list
    else:  # another group gets no more than everyone had
        draft.chmod(old.st_mode & (0o707 | (old.st_mode & 0o007) << 3))
