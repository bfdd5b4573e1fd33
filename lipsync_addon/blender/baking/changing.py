"""The transaction in which an avatar's lines and keyframes may change."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from bpy.types import Scene

from ..avatars import Avatar
from ..keying import rest_values
from ..storage import analysis_cache, lines
from ..storage.schema import VERSION
from ..targets import kinds
from ..transaction import assign, transaction
from ..words import timeline
from . import drawings, ownership, preflight

_open: list[Avatar] = []  # baking a whole scene opens one for each avatar


@contextmanager
def changing(scene: Scene, avatar: Avatar) -> Iterator[ExitStack]:
    lines.require_known_version(scene, avatar)
    preflight.require_editable(avatar)
    store = lines.store(scene)
    _open.append(avatar)
    try:
        with transaction() as undo:
            lines.restore_on_failure(scene, undo)
            assign(store, "version", VERSION, undo)
            assign(avatar.settings, "version", VERSION, undo)
            for line in ownership.inherited_lines(scene, avatar):
                line.avatar = avatar.root
            rest_values.restore_abandoned(kinds.owners_of(avatar), undo)
            yield undo
        for number in ownership.abandoned_lines(scene):
            lines.remove(scene, number)
        drawings.disconnect_idle_selectors(scene)
        timeline.follow(scene)
    finally:
        _open.pop()
        if not _open:  # until then, an undo may need them
            analysis_cache.discard_unused(store)
