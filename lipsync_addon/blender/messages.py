"""Sentences for the user, in Blender's language."""

from __future__ import annotations

from collections.abc import Iterable

from bpy.app.translations import pgettext_rpt

from ..errors import LipSyncError


def say(template: str, *values: object) -> str:
    return (pgettext_rpt(template) or template).format(*values)


def refusal(template: str, *values: object) -> LipSyncError:
    return LipSyncError(say(template, *values))


def few(names: Iterable[str]) -> str:
    """The first names of what may be a long list."""
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:3]) + (f" (+{len(unique) - 3})" if len(unique) > 3 else "")
