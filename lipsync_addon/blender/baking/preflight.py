"""Why keyframes would not move a face. No bake may succeed in silence with a still one."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import reduce

import numpy as np

from ...errors import LipSyncError, refusal
from ...notices import Notice, few
from ..animation import actions, keyframes
from ..animation.actions import Owner
from ..avatars import Avatar
from ..keying.rewrite import CurveRange
from ..messages import IN_THE_RIG_PANEL
from ..storage import ledger
from ..targets import kinds
from ..targets.measuring import cache
from ..targets.rig import Rig
from ..targets.target import Part, Target

_CANCELLING = ("MULTIPLY", "SUBTRACT")
# In millimetres on a human mouth, of which a wide vowel opens 17:
_FAINTEST_GAP_MM = 2.0
_WIDEST_CLOSURE_MM = 3.0


def require_editable(avatar: Avatar) -> None:
    """The first step of every job."""
    cache.distrust()
    if avatar.root.library:
        raise refusal(
            "avatar-linked",
            "{avatar} is linked from another file. Select it and use Object > Library Override > Make",
            avatar=avatar.name,
        )
    if any(owner.animation_data and owner.animation_data.use_tweak_mode for owner in kinds.owners_of(avatar)):
        raise refusal(
            "nla-tweaked",
            "An NLA strip of {avatar} is being tweaked. Press Tab in the NLA editor",
            avatar=avatar.name,
        )


def pushed_down(avatar: Avatar) -> set[int]:
    """The authors that have keyframes in NLA strips that play."""
    return set(
        ledger.count_in(strip for owner in kinds.owners_of(avatar) for strip in actions.nla_strips(owner))
    )


def blocked_targets(parts: dict[Target, Part]) -> dict[Target, Notice]:
    """Those of the targets that cannot be keyed, with the reasons."""
    of_parts = {part: part.why_blocked() for part in set(parts.values())}
    reasons = {
        target: of_parts[part]
        or _why_owner_is_blocked(target.owner, part)
        or _why_target_is_blocked(target, part)
        for target, part in parts.items()
    }
    return {target: reason for target, reason in reasons.items() if reason}


def require_a_free_target(
    part: Part | None, parts: dict[Target, Part], blocked: dict[Target, Notice]
) -> None:
    """Raises `LipSyncError` if nothing of this part can be keyed."""
    own = [target for target in parts if parts[target] == part]
    if own and all(target in blocked for target in own):
        raise LipSyncError(reduce(_then, summarised({target: blocked[target] for target in own})))


def summarised(blocked: dict[Target, Notice]) -> list[Notice]:
    """One warning for each reason on each object."""
    groups: dict[tuple[str, str], list[Notice]] = {}
    for reason in blocked.values():
        groups.setdefault((reason.code, reason.values["subject"]), []).append(reason)
    return [
        first.with_values(names=few(each.values["names"] for each in (first, *others)))
        if "names" in first.values
        else first
        for first, *others in groups.values()
    ]


def warn_of_a_still_mouth(
    rig: Rig, parts: dict[Target, Part], ranges: Collection[CurveRange]
) -> list[Notice]:
    """Warnings for speech that can be keyed and played, and would still not show on the face or the jaw."""
    moving = {
        part: [target for target in parts if parts[target] == part and _moves(target, ranges)]
        for part in (rig.jaw, rig.face)
        if part
    }
    if any(moving.values()):
        still = (part.why_still(targets) for part, targets in moving.items() if targets)
        return list(filter(None, still)) or list(filter(None, [_why_lips_fail(rig)]))
    return [
        Notice(
            "mapping-moves-nothing",
            "The mapping moves nothing of {avatar} in this speech. Fix it {where}",
            avatar=rig.avatar.name,
            where=IN_THE_RIG_PANEL,
        )
    ]


def _why_lips_fail(rig: Rig) -> Notice | None:
    """Whether the lips really part and meet, on the mesh."""
    if rig.is_switched or not rig.measured.can_tell:
        return None
    lips, avatar = rig.measured.lips, rig.avatar.name
    if not lips or rig.measured.widest_gap < _FAINTEST_GAP_MM:
        return Notice(
            "lips-do-not-part",
            "The lips of {avatar} do not part as it speaks. Weight the lower lip to the jaw, "
            "press Make Mouth, or map other controls {where}",
            avatar=avatar,
            where=IN_THE_RIG_PANEL,
        )
    if lips.is_sealed:
        return Notice(
            "lips-sealed",
            "The lips of {avatar} are joined, so the skin only stretches as it speaks. "
            "Press Make Mouth, which cuts them apart. Delete any viseme shape keys first",
            avatar=avatar,
        )
    if rig.closers.least_gap > _WIDEST_CLOSURE_MM:
        return Notice(
            "lips-do-not-meet",
            "The mouth of {avatar} is modelled open, and nothing shuts it for p, b and m. "
            "Sculpt a shape key named mouthClose, or map one to PP {where}",
            avatar=avatar,
            where=IN_THE_RIG_PANEL,
        )
    return None


def _moves(target: Target, ranges: Iterable[CurveRange]) -> bool:
    return any(
        np.ptp(target.clipped(each.curves[target].values)) > 0 for each in ranges if target in each.curves
    )


def _then(first: Notice, second: Notice) -> Notice:
    return Notice("two-reasons", "{first}. {second}", first=first, second=second)


def _why_owner_is_blocked(owner: Owner, part: Part) -> Notice | None:
    animation, subject = owner.animation_data, part.holder.name
    if not animation:
        return None
    if animation.use_nla and any(track.is_solo for track in animation.nla_tracks):
        return Notice(
            "nla-solo",
            "An NLA track of {subject} plays solo. Turn off its star in the NLA editor",
            subject=subject,
        )
    if animation.use_nla and animation.nla_tracks and animation.action_blend_type in _CANCELLING:
        return Notice(
            "action-cancels",
            "The action of {subject} multiplies or subtracts. "
            "Change its Blending in the NLA editor's sidebar",
            subject=subject,
        )
    if animation.action_influence == 0:
        return Notice(
            "action-without-influence",
            "The action of {subject} has no influence. Raise it in the NLA editor's sidebar",
            subject=subject,
        )
    return None


def _why_target_is_blocked(target: Target, part: Part) -> Notice | None:
    subject = part.holder.name
    if target.is_driven():
        return Notice(
            "target-driven",
            "{subject}: a driver controls {names}. It reads nothing that moves it. "
            "Fix the driver, or map other shape keys",
            subject=subject,
            names=target.name(),
        )
    return target.why_blocked(subject) or _why_fcurve_is_blocked(target, subject)


def _why_fcurve_is_blocked(target: Target, subject: str) -> Notice | None:
    if not (fcurve := target.fcurve()):
        return None
    if fcurve.mute or fcurve.lock or (fcurve.group and (fcurve.group.mute or fcurve.group.lock)):
        return Notice(
            "fcurve-locked",
            "{subject}: the F-curve of {names} is muted or locked. Free it in the Graph Editor",
            subject=subject,
            names=target.name(),
        )
    repeats = any(modifier.type == "CYCLES" and not modifier.mute for modifier in fcurve.modifiers)
    if fcurve.sampled_points or (repeats and not keyframes.is_flat(keyframes.read(fcurve, ("co",)))):
        return Notice(
            "fcurve-cyclic",
            "{subject}: the F-curve of {names} is cyclic or sampled. "
            "Make it plain keyframes in the Graph Editor",
            subject=subject,
            names=target.name(),
        )
    return None
