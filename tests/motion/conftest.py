import numpy as np
import pytest

from lipsync_addon.motion import from_phones
from lipsync_addon.track import Phone


@pytest.fixture(scope="session")
def spoken():
    """Makes the track of a text such as "sil:30 m:8 aa:12", with lengths in rows, or of such pairs."""

    def track(said, loudness=None):
        if isinstance(said, str):
            said = [(name, int(rows)) for name, rows in (part.split(":") for part in said.split())]
        ends = np.cumsum([rows for _, rows in said])
        phones = [Phone((end - n) / 100, end / 100, name) for (name, n), end in zip(said, ends, strict=True)]
        return from_phones(phones, np.full(ends[-1], -20) if loudness is None else loudness, ends[-1] / 100)

    return track


@pytest.fixture(scope="session")
def sentence(spoken):
    """ "Move the big five sheep home, said Nora Lee." It has every viseme."""
    return spoken(
        "sil:30 m:8 uw:12 v:7 dh:5 ah:4 b:10 ih:9 g:7 f:11 ay:16 v:7 sh:12 iy:12 p:10 hh:6 ow:19 m:12 "
        "sil:40 s:10 eh:9 d:6 n:7 ao:12 r:7 ah:6 l:8 iy:20 sil:30"
    )
