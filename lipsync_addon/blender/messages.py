"""Sentences for the user, in Blender's language."""

from __future__ import annotations

from collections.abc import Iterable

from bpy.app.translations import pgettext_rpt

from ..errors import LipSyncError


def translated(text: str) -> str:
    return pgettext_rpt(text) or text


def say(template: str, *values: object) -> str:
    return translated(template).format(*values)


def refusal(template: str, *values: object) -> LipSyncError:
    return LipSyncError(say(template, *values))


def few(names: Iterable[str]) -> str:
    """The first names of what may be a long list."""
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:3]) + (f" (+{len(unique) - 3})" if len(unique) > 3 else "")
