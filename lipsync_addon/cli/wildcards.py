"""`voices\\*.wav` as an input, which the shells of Windows pass on as it was typed."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from pathlib import Path


def expanded(paths: Iterable[Path]) -> list[Path]:
    """A pattern that matches nothing stays, and is reported as any missing file is."""
    return [match for path in paths for match in _matches(path) or [path]]


def _matches(path: Path) -> list[Path]:
    if not set("*?") & set(str(path)) or os.path.lexists(path):
        return []
    pattern = str(path).replace("[", "[[]")  # "take [2]" is a name, not a choice of letters
    return sorted(map(Path, glob.glob(pattern)))  # noqa: PTH207 - Path.glob takes no absolute pattern
