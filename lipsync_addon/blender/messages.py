"""Text for the user, in Blender's language."""

from __future__ import annotations

from bpy.app.translations import pgettext_rpt

from ..notices import Notice, quoted

# Where a mapping is fixed. The command line puts its own flag in its place.
IN_THE_RIG_PANEL = Notice("in-rig-panel", "in the Rig tab")


def translated(text: str) -> str:
    return pgettext_rpt(text) or text


def wording(template: str, **values: object) -> str:
    """A text of the interface that is no warning or error."""
    return translated(template).format(**values)


def shown(notice: Notice) -> str:
    return quoted(notice).translated(translated)
