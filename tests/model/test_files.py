import gzip
import zipfile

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
