import bz2
import gzip
import lzma
import tracemalloc
import zipfile
from functools import partial

import pytest

from svmcheck import InputError
from svmcheck.model import files


@pytest.fixture(autouse=True)
def _small_limit(monkeypatch):
    monkeypatch.setattr(files, "FILE_BYTES", 1000)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_counts_unpacked_bytes(tmp_path, pack):
    (tmp_path / "fits").write_bytes(pack(bytes(1000)))
    (tmp_path / "large").write_bytes(pack(bytes(1001)))
    assert files.read_bytes(tmp_path / "fits") == bytes(1000)
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        files.read_bytes(tmp_path / "large")


def test_the_members_of_an_archive_count_together(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("X", bytes(600))
        files.require_small_archive(archive)
        archive.writestr("y", bytes(600))
        with pytest.raises(ValueError, match="unpacks to more than 1,000 bytes"):
            files.require_small_archive(archive)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, partial(lzma.compress, preset=0)])
def test_content_past_the_limit_is_never_held(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(files, "FILE_BYTES", 2**23)
    (tmp_path / "large").write_bytes(pack(bytes(2**23 + 1)))
    assert peak_of_refusal(lambda: files.read_bytes(tmp_path / "large")) < 2**21


def peak_of_refusal(read):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"more than [\d,]+ bytes"):
            read()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


WESTERN = ["Länge (µm)", "é", "ÄÖÜ", "€", "°C", "m²", "½", "œuf", "“x”", "ÿ", "coding: cp1252 ñ"]
OTHERS = ["λ→∞", "Привет", "日本語", "😀😀😀", "Łódź", "aÉbÉcÉ"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("layout", ["{}", "{},y\n1,0\n", "1,0\n" * 900 + "2,{}\n"], ids=len)
def test_text_with_few_words_is_not_misread(encoding, layout):
    for word in WESTERN + OTHERS * (encoding != "cp1252"):
        text = layout.format(word)
        assert files.as_text("data", text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0", b"caf\x81"])
def test_what_is_no_text(content):
    with pytest.raises(InputError, match="save it as UTF-8"):
        files.as_text("data", content)
