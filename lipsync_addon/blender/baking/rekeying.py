"""Changing the keys of some lines, and leaving the others, and all hand edits, alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from contextlib import ExitStack

from bpy.types import Scene

from ..avatars import Avatar
from ..keying import actions, commit, keys, obstacles, stillness
from ..keying.splice import Change, Span, merged, splice
from ..lines import baked, settings, status, store
from ..lines.baked import Baked
from ..lines.status import State
from ..messages import say
from . import hand_work, stretches
from .hand_work import HandKeys

Job = Generator[float, None, list[str]]  # yields the share done, and returns warnings

_EVERYWHERE = (-(2**31), 2**31)


def rekey(
    scene: Scene,
    avatar: Avatar,
    wanted: dict[int, Baked | None],
    hand_keys: HandKeys,
    undo: ExitStack,
    everywhere: bool = False,
) -> Job:
    """Key each of these lines as given, or with None take its keys away.

    With `everywhere`, keys of ours that belong to no line go too. This must be a transaction's last step.
    """
    before = {line.number: record for line in store.lines(scene, avatar) if (record := baked.read(line))}
    played = [stretches.play(scene, number, record) for number, record in wanted.items() if record]
    after = {line.number: line.record for line in played}
    others = {number: record for number, record in before.items() if number not in wanted}
    unheard, warnings = _stale_beneath(scene, avatar, others, after)
    wanted = wanted | dict.fromkeys(unheard)
    staying = {number: record for number, record in others.items() if number not in unheard}
    spans = [record.span for record in (*(before[n] for n in wanted if n in before), *after.values())]
    cleared = [_EVERYWHERE] if everywhere else merged(spans)
    near = [stretches.play(scene, n, r) for n, r in staying.items() if stretches.touches(r.span, cleared)]
    warnings += [
        say(
            "{}: the mouth stays at rest: no speech is heard, or the strength is 0", store.line(scene, n).name
        )
        for n, _, poses in played
        if not poses.visemes[:, 1:].any()
    ]
    yield 0.2

    occupied = merged([record.span for record in before.values()])
    change = Change([], cleared, occupied, list(wanted), list(staying), _moves(before, after))
    for stretch, notes in stretches.within(scene, avatar, played + near, cleared):
        change.stretches.append(stretch)
        warnings += notes
        yield 0.4
    moving = list(dict.fromkeys(channel for stretch in change.stretches for channel in stretch.curves))
    face = avatar.face(settings.mapping(avatar)) or avatar.root
    blocked, reasons = obstacles.blocked(avatar, face, moving, list(wanted))
    if any(line.poses.visemes[:, 1:].any() for line in played):
        reasons += stillness.explain(avatar, face, change.stretches)
    channels = dict.fromkeys([*moving, *(channel for channel, _ in actions.keyed(avatar.owners))])
    spliced = {}
    for done, channel in enumerate(channel for channel in channels if channel not in blocked):
        spliced[channel] = splice(channel, change, hand_keys == "REPLACE")
        yield 0.4 + 0.5 * done / len(channels)

    had = keys.count(curve.before for curve in spliced.values())
    warnings += reasons + hand_work.settle_keys(avatar, spliced, hand_keys)
    for number in () if blocked else after:
        warnings += hand_work.settle_deletions(store.line(scene, number), had[number], hand_keys)
    warnings += commit.commit(avatar, spliced, undo)
    _record(scene, avatar, wanted | after, had, keys.count(curve.after for curve in spliced.values()))
    commit.tidy(avatar, spliced)
    return list(dict.fromkeys(warnings))


def _stale_beneath(
    scene: Scene, avatar: Avatar, others: dict[int, Baked], after: dict[int, Baked]
) -> tuple[list[int], list[str]]:
    """The muted or deleted lines that new keys would blend with, and warnings of those and of moved ones."""
    spans = [record.span for record in after.values()]
    beneath = [number for number, record in others.items() if stretches.touches(record.span, spans)]
    found = status.of_lines(scene, avatar) if beneath else {}
    unheard, warnings = [], []
    for number in beneath:
        line = found[number]
        if line.state in (State.MUTED, State.GONE):
            unheard.append(number)
            warnings.append(say("{}: its strip is muted or deleted, so it has no keys", line.name))
        elif line.state is State.MOVED:
            warnings.append(say("{} was moved or cut, and its old keys blend in. Press Bake All", line.name))
    return unheard, warnings


def _moves(before: dict[int, Baked], after: dict[int, Baked]) -> list[tuple[Span, float]]:
    """The old span of each line that has slid along the timeline, and by how many frames."""
    slides = {n: after[n].timing.origin - before[n].timing.origin for n in after.keys() & before.keys()}
    return [(before[number].span, frames) for number, frames in slides.items() if frames]


def _record(
    scene: Scene, avatar: Avatar, records: dict[int, Baked | None], had: Counter[int], has: Counter[int]
) -> None:
    for line in store.lines(scene, avatar):
        if line.number in records:
            baked.write(line, records[line.number])
            line.key_count = has[line.number]
        else:  # a neighbour, of which some keys may have been deleted by hand
            line.key_count += has[line.number] - had[line.number]
