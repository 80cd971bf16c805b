import os

import pytest

from fixturegen.errors import explain
from fixturegen.formats.writing import write_whole
from tests.support import files_in, put, room_for


@pytest.mark.parametrize("name", ["old.html", "new.html"])
def test_a_write_that_runs_out_of_room_changes_nothing(tmp_path, name):
    put(tmp_path / "old.html", "good")
    with pytest.raises(OSError, match="not written") as raised, room_for(100):
        write_whole(tmp_path / name, "x" * 200)
    assert explain(raised.value).startswith(f"{tmp_path / name}: ")
    assert files_in(tmp_path) == {"old.html": b"good"}


def test_a_link_and_the_mode_of_its_file_stay(tmp_path):
    (page := put(tmp_path / "page", "old")).chmod(0o600)
    (link := tmp_path / "link").symlink_to(page)
    write_whole(link, "späť")
    assert link.is_symlink()
    assert (page.read_bytes(), page.stat().st_mode & 0o777) == ("späť".encode(), 0o600)


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"page")
        assert reader.read() == b"page"
