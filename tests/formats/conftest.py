import pytest

import lipsync_addon
from lipsync_addon import formats


@pytest.fixture
def read(tmp_path):
    """Save a text or bytes with the given suffix, and read that file."""

    def read(content, suffix, **options):
        path = tmp_path / f"line{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return formats.read(path, formats.FileOptions(**options))

    return read


@pytest.fixture
def refusal(read):
    """The message with which a file is refused. It always names the file."""

    def refusal(content, suffix):
        with pytest.raises(lipsync_addon.LipSyncError) as caught:
            read(content, suffix)
        assert f"line{suffix}: " in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def written(tmp_path):
    """Write a track with the given suffix, and give that file's text with its own line ends."""

    def written(track, suffix, **options):
        formats.write(track, tmp_path / f"out{suffix}", formats.FileOptions(**options))
        return (tmp_path / f"out{suffix}").read_bytes().decode()

    return written
