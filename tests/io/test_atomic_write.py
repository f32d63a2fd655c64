import os
import stat

import pytest

from termweight._support.files import atomic_write


def write(path, content, error=None):
    with atomic_write(path) as file:
        file.write(content)
        if error:
            raise error


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out"
    target.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write(target, b"new", KeyboardInterrupt())
    assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_new_file_has_normal_permissions(tmp_path):
    write(tmp_path / "ours", b"")
    (tmp_path / "usual").write_bytes(b"")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_an_existing_file_keeps_its_permissions_and_links(tmp_path):
    target, link = tmp_path / "out", tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o600)
    link.symlink_to(target)
    write(link, b"new")
    assert target.read_bytes() == b"new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_missing_folder_names_the_target(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.npz: its folder does not exist"):
        write(tmp_path / "missing" / "out.npz", b"")


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_only_files_are_replaced(tmp_path, make):
    make(tmp_path / "out")
    with pytest.raises(ValueError, match="not a file"):
        write(tmp_path / "out", b"")
