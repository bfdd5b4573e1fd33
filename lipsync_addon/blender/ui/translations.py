"""The interface in other languages: a folder for each locale, with a JSON file for each part of it."""

from __future__ import annotations

import json
from pathlib import Path

# Blender's own translation of a word wins unless it has a context of ours: its "Direction" is a bearing.
CONTEXT = "Lip Sync"


def words() -> dict[str, dict[str, str]]:
    """Each locale's translation of each English text."""
    locales: dict[str, dict[str, str]] = {}
    for path in sorted(Path(__file__).parent.glob("*/*.json")):
        locales.setdefault(path.parent.name, {}).update(json.loads(path.read_bytes()))
    return locales


def dictionary() -> dict[str, dict[tuple[str, str], str]]:
    """The same, as Blender takes it."""
    return {
        locale: {
            (context, text): word for text, word in texts.items() for context in ("*", "Operator", CONTEXT)
        }
        for locale, texts in words().items()
    }
