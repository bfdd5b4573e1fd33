"""Changing the keyframes of some lines, and leaving the others, and all hand edits, alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Generator
from contextlib import ExitStack
from dataclasses import replace
from enum import Enum, auto

from bpy.types import Scene

from ... import steps
from ...motion import Layer, Span
from ...notices import Notice
from ..avatars import Avatar
from ..keying.hand_edits import edits
from ..keying.rewrite import CurveRange, Rewrite
from ..spans import merged
from ..storage import bake_record, ledger, lines, settings
from ..storage.bake_record import BakeRecord
from ..targets import kinds
from ..targets.rig import Rig
from ..targets.target import Part, Target
from . import face, follower_meshes, hand_edits, overlap, ownership, preflight, writer
from .hand_edits import HandKeys
from .scope import Scope, timelines

BakeSteps = Generator[float, None, list[Notice]]  # yields the share done, and returns warnings


class Purpose(Enum):
    BAKE = auto()
    REMOVE = auto()  # the lines go for good
    REMOVE_ALL = auto()  # and so do keyframes of ours that no line owns


def rekey(
    scene: Scene,
    avatar: Avatar,
    wanted: dict[int, BakeRecord | None],
    hand_keys: HandKeys,
    undo: ExitStack,
    purpose: Purpose = Purpose.BAKE,
    with_face: bool = True,
) -> BakeSteps:
    """Key each of these lines as given, or with None take its keyframes away."""
    scope, rig = Scope(scene, avatar, wanted), settings.rig(avatar)
    scope.require_not_pushed_down()
    warnings = [
        *scope.settle_other_scenes(hand_keys),
        *scope.drop_unheard_lines(),
        *scope.warn_of_silent_lines(),
    ]
    cleared = scope.cleared(everywhere=purpose is Purpose.REMOVE_ALL)
    yield 0.2

    blended = yield from _blend(scope, rig, cleared)
    ranges, parts = (
        [each.curves for each in blended],
        {t: p for each in blended for t, p in each.parts.items()},
    )
    warnings += [warning for each in blended for warning in each.warnings]
    blocked = _preflight(scope, rig, ranges, parts, warnings)
    rewrite = _plan(scope, ranges, cleared, hand_keys, purpose)

    listed, counts = edits.listings(kinds.owners_of(avatar)), ledger.count(kinds.owners_of(avatar))
    targets = [target for target in writer.targets_of(rewrite, listed) if target not in blocked]
    writing = writer.write(avatar, rewrite, targets, listed, hand_keys, undo)
    spliced, settled = yield from steps.scaled(writing, 0.4, 0.4)
    for number in scope.after:
        settled += hand_edits.settle_unlisted_deletions(lines.numbered(scene, number), hand_keys)
    if followers := follower_meshes.followers(rig, blended, spliced):
        again = _plan_again(scope, rewrite, follower_meshes.with_followers(ranges, followers))
        targets = list({target for each in followers.values() for target in each if target in spliced})
        steps.finish(
            writer.write(avatar, again, targets, edits.listings(kinds.owners_of(avatar)), "KEEP", undo)
        )
    yield 0.8  # reading a large ledger back fills a slice

    split_from = {number: lines.numbered(scene, number).split_from for number in scope.after}
    _record(scope, counts)
    yield 0.8
    if with_face:
        request = face.Request(frozenset(scope.changing), split_from, hand_keys, purpose is not Purpose.BAKE)
        settled += yield from steps.scaled(face.update_all(scene, avatar, undo, request), 0.8, 0.2)
    return list(dict.fromkeys(warnings + settled))


def _blend(scope: Scope, rig: Rig, cleared: list[Span]) -> Generator[float, None, list[overlap.Blended]]:
    blended = []
    for each in overlap.blended(scope.scene, rig, scope.performed + scope.neighbours(cleared), cleared):
        blended.append(each)
        yield 0.4
    return blended


def _preflight(
    scope: Scope, rig: Rig, ranges: list[CurveRange], parts: dict[Target, Part], warnings: list[Notice]
) -> Collection[Target]:
    """Returns the targets that cannot be keyed. Raises `LipSyncError` if that is all of the face."""
    if ranges:
        rig.require_mouth()
    blocked = preflight.blocked_targets(parts)
    preflight.require_a_free_target(rig.face or rig.jaw, parts, blocked)
    warnings += preflight.summarised(blocked)
    if any(line.speaks for line in scope.performed):
        warnings += preflight.warn_of_a_still_mouth(rig, parts, ranges)
    return blocked


def _plan(
    scope: Scope, ranges: list[CurveRange], cleared: list[Span], hand_keys: HandKeys, purpose: Purpose
) -> Rewrite:
    removed = [] if purpose is Purpose.BAKE else list(scope.changing)
    if purpose is Purpose.REMOVE_ALL:
        removed += ownership.strays(scope.scene, scope.avatar)
    return Rewrite(
        Layer.MOUTH,
        ranges,
        cleared,
        occupied=merged(record.span for record in scope.before.values()),
        changing=scope.changing,
        staying=list(scope.staying),
        released=[*scope.evicted, *_wholly_deleted(scope), *removed],
        slides=scope.slides() if purpose is Purpose.BAKE and hand_keys != "REPLACE" else [],
        replaces_hand_work=hand_keys == "REPLACE",
        timelines=timelines(scope.before),
        removed=removed,
    )


def _plan_again(scope: Scope, done: Rewrite, ranges: list[CurveRange]) -> Rewrite:
    """Other curves for the frames that were just keyed. Hand edits are where they belong by now."""
    now = scope.staying | scope.after
    return replace(
        done,
        ranges=ranges,
        occupied=merged(record.span for record in now.values()),
        released=[],
        slides=[],
        replaces_hand_work=False,
        timelines=timelines(now),
    )


def _wholly_deleted(scope: Scope) -> set[int]:
    """Deleting all of a line's keyframes is no edit to be kept: the line is simply not baked."""
    numbers = set(scope.changing) & set(scope.before)
    for target, listing in edits.listings(kinds.owners_of(scope.avatar)).items():
        if numbers:
            numbers -= set(edits.present(edits.brief_history(target, listing))["author"].tolist())
    return numbers


def _record(scope: Scope, listed_before: Counter[int]) -> None:
    listed, after = ledger.count(kinds.owners_of(scope.avatar)), scope.after
    changing = set(scope.changing)
    for line in lines.of_avatar(scope.scene, scope.avatar):
        if line.number in changing:
            bake_record.write(line, after.get(line.number))
            line.key_count, line.has_unlisted_deletions = listed[line.number], False
            line.scene_name = scope.scene.name
            if line.number in after:
                line.split_from = 0
        else:  # a neighbour, which may have lost an action before
            line.key_count += listed[line.number] - listed_before[line.number]
