"""Version 3 hashes named values, records which lines a face was keyed to, and keeps rest values on owners."""

from __future__ import annotations

import json
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...errors import LipSyncError
from ...motion import Layer
from .. import avatars
from ..avatars import Avatar
from ..baking import analysing, preflight
from ..baking.face import record
from ..baking.face.dialogue import Dialogue
from ..keying import rest_values
from ..keying.hand_edits import edits
from ..sequencer import stretching
from ..storage import bake_record, face_properties, mouth_properties
from ..storage.ledger import Listing
from ..storage.schema import Line
from ..targets import kinds
from ..targets.bones import channels
from ..targets.target import Target
from .visibility_curves import join_visibility_curves

_LAYERS = ("blinks", "gaze", "brows", "head", "mood")


def upgrade_scene(scene: Any) -> None:
    for line in scene.lipsync.lines:
        if line.baked:
            stored = {"motion_version": 1, "acting": {}} | json.loads(line.baked)
            stored["mouth_settings"] = stored.pop("direction")
            line.baked = json.dumps(stored)
        if line.avatar and (baked := bake_record.read(line)):
            bake_record.write(
                line, replace(baked, acting=face_properties.mouth_acting(line, baked.timing.first))
            )
        with suppress(LipSyncError):  # its transcript is missing, so it is out of date in any case
            _rehash_text(line)


def upgrade_avatar(root: Any) -> None:
    avatar = Avatar(root, ())
    with suppress(LipSyncError):  # it is in no scene, or has lost its face
        avatar = avatars.find(root)
    _move_rest_values(avatar)
    with suppress(LipSyncError):  # it is linked
        preflight.require_editable(avatar)
        join_visibility_curves(avatar)
    if root.lipsync.face_baked:
        _record_face(avatar)
    root.lipsync.property_unset("sliders")
    root.lipsync.property_unset("face_clip")


def _rehash_text(line: Line) -> None:
    text, _, others = line.text_hash.partition("-")
    if others:
        now = analysing.settings_of(line)
        if others == _crc([now.language, now.speaker, now.channel, now.pronunciations]):
            line.text_hash = f"{text}-{analysing.text_hash(now).partition('-')[2]}"


def _move_rest_values(avatar: Avatar) -> None:
    """Version 2 noted only those that were not the curve's own rest, by the owner's name."""
    sliders = json.loads(avatar.settings.sliders)
    for owner in kinds.owners_of(avatar):
        values = {
            target: sliders.get(
                f"{owner.name}.{target.data_path}[{target.array_index}]", _rest(target, listing)
            )
            for target, listing in edits.listings([owner]).items()
            if len(listing.entries)
        }
        if values:
            setattr(owner, rest_values.PROPERTY, rest_values.as_text(values))


def _rest(target: Target, listing: Listing) -> float:
    written = listing.entries["written"][:, 1]
    if listing.layer is Layer.MOUTH:
        return float(written[0]) if written[0] == written[0] else 0.0  # version 1 has NaN for an edit
    if listing.layer is Layer.BLINKS:  # heavy lids
        return float(written.min())
    return channels.default_of(target.data_path, target.array_index)


def _record_face(avatar: Avatar) -> None:
    scenes, fingerprint = avatar.root.users_scene, avatar.settings.face_baked
    now = record.FaceRecord((0, 0), 24, "", {}, "")
    if scenes:
        now = record.wanted(scenes[0], avatar, Dialogue(scenes[0], avatar), None)
    is_current = any(_fingerprint(scene, avatar) == fingerprint for scene in scenes)
    now = now._replace(settings=now.settings if is_current else "", motion_version=2)
    avatar.settings.face_baked = record.as_text(now)


def _fingerprint(scene: Any, avatar: Avatar) -> str:
    """Version 2's: the checksum of Python's own text for all that the face was made from."""
    present = set(scene.objects)
    spoken = [
        (
            line.avatar.name,
            (line.analysis, line.cues, line.word_starts),
            _Repr(
                "Placement",
                **{n: getattr(baked.placement, n) for n in ("origin", "first", "last", "retiming")},
            ),
            baked.mouth_settings.lead,
            face_properties.of_line(line),
        )
        for line in scene.lipsync.lines
        if line.avatar in present and (baked := bake_record.read(line))
    ]
    stage = *record.ends(scene), stretching.keyed_rate(scene)
    looks = avatar.settings.look_at, getattr(avatar.settings.look_object, "name", "")
    return _crc((2, (_acting(avatar), *looks), stage, spoken))


def _acting(avatar: Avatar) -> _Repr:
    stored = avatar.settings
    sizes = {name: 1 if name == "mood" else round(getattr(stored, f"{name}_amount"), 6) for name in _LAYERS}
    keyed = {name: mouth_properties.keyed(avatar.root, name) for name in ("mood", "mood_strength")}
    return _Repr(
        "Acting",
        **{"mood": stored.mood, "mood_strength": round(stored.mood_strength, 6)}
        | {name: mouth_properties.keys_hash(fcurve) for name, fcurve in keyed.items() if fcurve},
        seed=stored.seed,
        amounts={Layer(name): size * getattr(stored, f"use_{name}") for name, size in sizes.items()},
        actor=f"{avatar.name} {stored.face_clip}",
        from_rest=stored.face_from_rest,
    )


class _Repr:
    """Prints as a dataclass of version 2 did."""

    def __init__(self, name: str, /, **fields: object) -> None:
        self._text = f"{name}({', '.join(f'{field}={value!r}' for field, value in fields.items())})"

    def __repr__(self) -> str:
        return self._text


def _crc(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):x}"
