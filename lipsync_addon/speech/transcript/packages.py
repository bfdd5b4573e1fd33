"""Finding the packages that pronounce, which only a run with a text needs."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from ...errors import refusal


def package_folder(name: str) -> Path:
    """Raises `LipSyncError` if the package is not installed."""
    package = find_spec(name)
    if not package or not package.origin:
        raise refusal("package-missing", "it needs the package {name}; install Lip Sync again", name=name)
    return Path(package.origin).parent
