"""Version 2 has a ledger in place of stamps on keyframes, and analyses in place of finished tracks."""

from __future__ import annotations

import base64
import io
import json
from collections import Counter
from typing import Any

import bpy
import numpy as np

from ...analysis import Analysis, Cue, Phone
from ...motion import Layer
from ...notices import quoted
from .. import avatars
from ..animation import actions
from ..storage import analysis_cache, ledger
from ..storage.ledger import Listing
from ..storage.schema import Line
from ..targets import kinds
from . import stamps


def list_stamped_keyframes() -> None:
    """A linked action is not saved with the file, so it is listed anew each time that the file is opened."""
    for action in bpy.data.actions:
        for slot, fcurves in actions.fcurves_by_slot(action).items():
            if not ledger.has_page(action, slot):
                found = {(each.data_path, each.array_index): stamps.entries(each) for each in fcurves}
                ledger.write(action, slot, {at: Listing(Layer.MOUTH, each) for at, each in found.items()})
                for fcurve in fcurves:
                    stamps.erase(fcurve)


def upgrade_scene(scene: Any) -> None:
    store = scene.lipsync
    listed = {avatar.root: ledger.count(kinds.owners_of(avatar)) for avatar in _avatars(scene)}
    for line in store.lines:
        if line.take:
            analysis_cache.keep(line, _evidence(store.takes[line.take].data))
        line.sound_hash, line.text_hash, line.scene_name = line.sound_print, line.text_print, scene.name
        line.take = line.sound_print = line.text_print = ""
        _recount(line, listed.get(line.avatar, Counter())[line.number])
    store.takes.clear()


def _avatars(scene: Any) -> list[avatars.Avatar]:
    """An armature with no shape keys may speak by its jaw bone."""
    with_meshes = {avatar.root: avatar for avatar in avatars.in_scene(scene)}
    roots = {line.avatar for line in scene.lipsync.lines if line.avatar}
    return [with_meshes.get(root) or avatars.Avatar(root, ()) for root in roots]


def _recount(line: Line, listed: int) -> None:
    if listed:
        line.has_unlisted_deletions, line.key_count = listed < line.key_count, listed


def _evidence(take: str) -> Analysis:
    """What a stored track was worked out from."""
    with np.load(io.BytesIO(base64.b64decode(take))) as arrays:
        plain = json.loads(arrays["plain"].tobytes())
        origin = plain["origin"]
        names = ("loudness", "vowels", "tongue") if origin == "vowels" else ("loudness",)
        signals = {name: arrays[name] for name in names}
    return Analysis(
        origin,
        plain["duration"],
        signals,
        phones=tuple(Phone(*phone) for phone in plain["phones"]),
        cues=tuple(Cue(*cue) for cue in plain["cues"]) if origin == "cues" else (),
        sound_file=plain["sound_file"],
        confidence=plain["confidence"],
        warnings=tuple(map(quoted, plain["warnings"])),
        analyser_version=1 if origin == "sound" else 0,
        quality="fast" if origin == "sound" else "",
    )
