"""What becomes of an animator's own work when a bake meets it. Only the user may decide."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

from ...errors import LipSyncError
from ..avatars import Avatar
from ..keying import commit
from ..keying.actions import Channel
from ..keying.splice import Spliced
from ..lines.properties import Line
from ..messages import few, say

HandKeys = Literal["ASK", "KEEP", "REPLACE"]


class HandKeysInTheWay(LipSyncError):
    """The user has to say whether hand-made work is kept or replaced."""


def settle_keys(avatar: Avatar, spliced: dict[Channel, Spliced], hand_keys: HandKeys) -> list[str]:
    """Returns a warning of keys that are kept. Channels that are to be left to the NLA leave `spliced`."""
    covering = [c for c, s in spliced.items() if len(s.after) and commit.hides_nla(c, s.rest)]
    contested = {channel: s.contested.min() for channel, s in spliced.items() if len(s.contested)}
    if hand_keys == "REPLACE" or not (contested or covering):
        return []
    if hand_keys == "KEEP":
        for channel in covering:
            del spliced[channel]
        return [say("Hand-made keys on {} were kept", _names([*contested, *covering]))]
    if covering:
        template = "{} has NLA strips that move {}, and new keys would cover them"
        raise HandKeysInTheWay(say(template, avatar.name, _names(covering)))
    template = "{} has hand-made keys on {}, starting at frame {:g}"
    raise HandKeysInTheWay(say(template, avatar.name, _names(contested), min(contested.values())))


def settle_deletions(line: Line, keys_left: int, hand_keys: HandKeys) -> list[str]:
    """Returns a warning, since a deletion is the one edit that cannot be kept."""
    if hand_keys == "REPLACE" or not 0 < keys_left < line.key_count:
        return []
    if hand_keys == "ASK":
        raise HandKeysInTheWay(say("Keys of {} were deleted by hand, and would come back", line.name))
    return [say("Keys of {} that were deleted by hand have come back", line.name)]


def settle_cues(line: Line, earlier_take: str, hand_keys: HandKeys) -> None:
    if line.cues and line.take != earlier_take:
        if hand_keys == "ASK":
            raise HandKeysInTheWay(say("{} has changed since its cues were edited by hand", line.name))
        if hand_keys == "REPLACE":
            line.cues = ""


def _names(channels: Collection[Channel]) -> str:
    return few(channel.name() for channel in channels)
