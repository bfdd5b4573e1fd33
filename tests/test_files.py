import os
import subprocess
import sys

import pytest

from lipsync_addon import LipSyncError, files, system


@pytest.mark.parametrize("saved", [b"a\nb\n", b"a\r\nb\r\n", b"a\rb\r", b"\xef\xbb\xbfa\r\nb\r\n"])
def test_line_ends_and_the_byte_order_mark_make_no_difference(tmp_path, saved):
    (tmp_path / "a.txt").write_bytes(saved)
    assert files.read_text(tmp_path / "a.txt") == "a\nb\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_read_by_its_mark_and_refused_without(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("\ufeffhəlo\r\n".encode(encoding))
    assert files.read_text(tmp_path / "a.txt") == "həlo\n"
    (tmp_path / "a.txt").write_bytes("hello".encode(encoding))
    with pytest.raises(LipSyncError, match=r"a\.txt: not UTF-8"):
        files.read_text(tmp_path / "a.txt")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(LipSyncError, match=r"gone\.txt: cannot be read: (No such file|.*not f[io]u?nd)"):
        files.read_text(tmp_path / "gone.txt")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(2**33)
    with pytest.raises(LipSyncError, match="limit of 32 MB"):
        files.read_text(tmp_path / "huge.txt")


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path, error):
    path = tmp_path / "line.json"
    path.write_text("earlier")
    with pytest.raises(error), files.whole_file(path) as unfinished:
        unfinished.write_text("half")
        raise error
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_the_file_appears_only_at_the_end_in_a_folder_made_for_it(tmp_path):
    path = tmp_path / "новая папка" / ("長" * 80 + ".json")
    with files.whole_file(path) as unfinished:
        unfinished.write_text("whole")
        assert unfinished.suffix == ".json"
        assert not path.exists()
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "whole"


@pytest.mark.posix
def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("old")
    real.chmod(0o664)
    link.symlink_to(real)
    files.write_bytes(link, [b"new"])
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o664)


@pytest.mark.posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    files.write_bytes(pipe, [b"cues"])
    assert os.read(reader, 10) == b"cues"
    assert pipe.is_fifo()
    os.close(reader)


def test_a_folder_or_a_file_in_the_way_is_named(tmp_path):
    with pytest.raises(LipSyncError, match="it is a folder"):
        files.write_bytes(tmp_path, [b""])
    (tmp_path / "file").touch()
    with pytest.raises(LipSyncError, match="a file stands where a folder is needed"):
        files.write_bytes(tmp_path / "file" / "line.json", [b""])


def test_only_the_leftovers_of_the_named_files_are_discarded(tmp_path):
    with files.whole_file(tmp_path / "theirs.json") as theirs:
        theirs.write_text("another shard is writing this")
        with pytest.raises(LipSyncError), files.whole_file(tmp_path / "ours-1.json") as ours:
            ours.write_text("half")
            files.discard_unfinished([tmp_path / "ours-1.json"])
            assert list(tmp_path.iterdir()) == [theirs]


HALF_WRITTEN = """
import pathlib, sys
from lipsync_addon import files
with files.whole_file(pathlib.Path(sys.argv[1])) as unfinished:
    unfinished.write_text("half")
    print(flush=True)
    input()
"""


def test_what_another_run_is_writing_is_discarded_only_after_its_death(tmp_path, root):
    command = [sys.executable, "-c", HALF_WRITTEN, tmp_path / "a.blend"]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        files.discard_unfinished([tmp_path / "a.blend"])
        assert len(list(tmp_path.iterdir())) == 1
        other.kill()
    files.discard_unfinished([tmp_path / "a.blend"])
    assert list(tmp_path.iterdir()) == []


def test_what_another_computer_is_writing_is_discarded_only_when_it_is_old(tmp_path, monkeypatch):
    with pytest.raises(LipSyncError), files.whole_file(tmp_path / "a.blend") as theirs:
        theirs.write_text("half")
        monkeypatch.setattr(system, "computer_name", lambda: "another node of the farm")
        files.discard_unfinished([tmp_path / "a.blend"])
        assert theirs.exists()
        os.utime(theirs, (10**9, 10**9))
        files.discard_unfinished([tmp_path / "a.blend"])
        assert not theirs.exists()
