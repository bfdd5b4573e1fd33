"""Version 2 keyed the visibility of each drawing of a mouth. Version 3 keys one selector."""

from __future__ import annotations

import numpy as np

from ... import steps
from ...motion import Layer
from ..animation import keyframes
from ..animation.keyframes import Keyframes
from ..avatars import Avatar
from ..keying import commit
from ..keying.excerpts import Excerpt
from ..keying.hand_edits import edits
from ..keying.hand_edits.edits import ANIMATOR, History
from ..keying.splice import Spliced
from ..storage import ledger, lines, settings
from ..targets import kinds
from ..targets.kinds.selector import hiding, ticks
from ..targets.kinds.switch import OneVisible
from ..targets.target import Target
from ..transaction import transaction

_NO_HISTORY = np.zeros(0, edits.HISTORY)


def join_visibility_curves(avatar: Avatar) -> None:
    """Key a selector instead, with the same edits. Visibility that the animator keyed stays as it is.

    Where an edit showed two drawings at once, only the one that it brought now shows.
    """
    owners = kinds.owners_of(avatar)
    listed = edits.listings(owners)
    if not any(target.data_path.endswith(("hide_render", ".hide")) for target in listed):
        return
    face = settings.rig(avatar).face
    if not isinstance(face, OneVisible) or face.selector.exists:
        return
    drawings = face.numbered_drawings()
    keyed = [tick for tick in ticks(drawings.values()) if tick.fcurve() or tick in listed]
    is_ours = keyed and all(tick in listed and not len(listed[tick].parked) for tick in keyed)
    if not is_ours or not face.selector.can_edit(ticks(drawings.values())):
        return
    histories = {tick: edits.history(keyframes.read(tick.fcurve()), listed[tick].entries) for tick in keyed}
    joined = _joined({number: hiding(each[0]) for number, each in drawings.items()}, histories)
    if joined is None:
        return
    before = ledger.count(owners)
    _write(avatar, dict.fromkeys(keyed, _NO_HISTORY), rest=0)
    with transaction() as undo:
        face.selector.connect(drawings, face.labels(), face.resting(), undo)
    _write(avatar, {face.selector.target: joined}, face.resting())
    after = ledger.count(kinds.owners_of(avatar))
    for line in (line for scene in avatar.root.users_scene for line in lines.of_avatar(scene, avatar)):
        line.key_count = max(line.key_count + after[line.number] - before[line.number], 0)


def _joined(drawings: dict[int, list[Target]], histories: dict[Target, History]) -> History | None:
    """The selector's history, or None if the animator has hidden the whole mouth on purpose."""
    rows = edits.joined(list(histories.values()))
    ours = edits.entries_of(rows)
    authors = dict(zip(ours["written"][:, 0].tolist(), ours["author"].tolist(), strict=True))
    inserted = keyframes.frames(rows[rows["author"] == ANIMATOR])
    frames = np.union1d(list(authors), keyframes.frames(rows))
    # Whether each drawing (rows) shows on each frame (columns): as we wrote it, and with the edits.
    visibility = [_visibility(own, histories, frames) for own in drawings.values()]
    written, edited = np.transpose(visibility, (1, 0, 2))
    is_blank = ~edited.any(axis=0)
    if np.isin(frames[is_blank], inserted).any():
        return None
    numbers = np.array(list(drawings))
    baked = numbers[written.argmax(axis=0)]
    shown = numbers[(edited * (2 - written)).argmax(axis=0)]  # of two, the one that the animator brought
    for index in np.flatnonzero(is_blank[1:]) + 1:
        shown[index] = shown[index - 1]

    is_written = np.isin(frames, list(authors))
    as_baked = _held(frames[is_written], baked[is_written])
    entries = edits.as_written(as_baked, np.array([authors[frame] for frame in frames[is_written].tolist()]))
    is_keyframe = np.append(True, shown[1:] != shown[:-1]) | (is_written & (shown == baked))
    return edits.history(_held(frames[is_keyframe], shown[is_keyframe]), edits.entries_of(entries))


def _visibility(
    own_ticks: list[Target], histories: dict[Target, History], frames: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether a drawing shows as we wrote it, and now. An edit to any of its ticks counts."""
    entries = edits.entries_of(histories.get(own_ticks[0], _NO_HISTORY))["written"]
    written = _shows(own_ticks[0], entries[np.argsort(entries[:, 0])], frames)
    now = [_shows(tick, keyframes.read(tick.fcurve())["co"], frames) for tick in own_ticks]
    return written, written ^ np.any([each != written for each in now], axis=0)


def _shows(tick: Target, points: np.ndarray, frames: np.ndarray) -> np.ndarray:
    if not len(points):
        return np.full(len(frames), not tick.value())
    return points[np.maximum(np.searchsorted(points[:, 0], frames, side="right") - 1, 0), 1] < 0.5


def _held(frames: np.ndarray, values: np.ndarray) -> Keyframes:
    return keyframes.generated(frames, values, np.ones(len(frames), bool))


def _write(avatar: Avatar, histories: dict[Target, History], rest: float) -> None:
    spliced = {
        target: Spliced(Excerpt(keyframes.read(target.fcurve())), history, _NO_HISTORY, rest)
        for target, history in histories.items()
    }
    with transaction() as undo:
        steps.finish(commit.commit(avatar, Layer.MOUTH, spliced, undo))
    commit.tidy(spliced)
