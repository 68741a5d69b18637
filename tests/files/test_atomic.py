import os

import pytest

from kbkit.files.atomic import is_vacant, replacing


def test_a_failure_keeps_the_earlier_file_and_leaves_nothing_else(tmp_path):
    (path := tmp_path / "report.txt").write_text("earlier")

    def fail():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_folder_appears_only_when_it_is_whole(tmp_path):
    (folder := tmp_path / "model").mkdir()
    with replacing(folder) as scratch:
        scratch.mkdir()
        (scratch / "weights").touch()
        assert is_vacant(folder)
    assert not is_vacant(folder)
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "weights"]


def test_a_link_and_a_device_are_written_through(tmp_path):
    (link := tmp_path / "latest.gz").symlink_to(target := tmp_path / "first")
    with replacing(link) as scratch:
        scratch.write_text(scratch.suffix)
    assert link.is_symlink()
    assert target.read_text() == ".gz"
    os.mkfifo(pipe := tmp_path / "pipe")
    with replacing(pipe) as scratch:
        assert scratch == pipe
