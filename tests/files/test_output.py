"""Outputs appear whole or not at all."""

import pytest

from erlangen import InputError
from erlangen._output import atomic_write


def test_the_file_appears_only_at_the_end_with_ordinary_permissions(tmp_path):
    target, plain = tmp_path / "out", tmp_path / "plain"
    with atomic_write(target) as file:
        file.write(b"new")
        assert not target.exists()
    plain.touch()
    assert target.read_bytes() == b"new"
    assert target.stat().st_mode == plain.stat().st_mode


def test_a_linked_file_is_replaced_and_keeps_its_permissions(tmp_path):
    target, link = tmp_path / "out", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ZeroDivisionError])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    target = tmp_path / "out"
    target.write_bytes(b"old")

    def write():
        with atomic_write(target) as file:
            file.write(b"half")
            raise failure

    with pytest.raises(failure):
        write()
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_bytes() == b"old"


@pytest.mark.parametrize("name", ["missing/out", "."])
def test_an_unwritable_place_is_bad_input(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"), atomic_write(tmp_path / name):
        pass
