"""What a bake says of the rig that it found."""

from __future__ import annotations

from ....notices import Notice, few
from ...messages import IN_THE_RIG_PANEL
from ..rig import Rig

_MOST_NAMES = 12


def summary(rig: Rig) -> Notice:
    """Which rig speaks, and which of its shapes do not."""
    name = description(rig)
    if not (unused := rig.unused_names()):
        return Notice("rig-found", "Rig: {rig}", rig=name)
    names = ", ".join(unused) if len(unused) <= _MOST_NAMES else few(unused)
    found = Notice("rig-with-unused", "{rig}. Unused: {names}", rig=name, names=names)
    return Notice("rig-found", "Rig: {rig}", rig=found)


def description(rig: Rig) -> str:
    kind = rig.face.kind if rig.face else ""
    return rig.mapping.rig if kind in ("", rig.mapping.rig) else f"{rig.mapping.rig} ({kind.lower()})"


def warnings(rig: Rig) -> list[Notice]:
    """A mapping of the user's own is taken as meant, but for names that lead nowhere."""
    found, avatar = [], rig.avatar.name
    if unknown := rig.unknown_names():
        found.append(
            Notice(
                "mapping-names-unknown",
                "The mapping names {names}, which {avatar} does not have",
                names=few(unknown),
                avatar=avatar,
            )
        )
    if rig.avatar.settings.own_mapping:
        return found
    if not rig.mapping.has_lips:
        found.append(
            Notice(
                "jaw-only",
                "{avatar} has no mouth shapes of known names, so only its jaw moves. Map them {where}",
                avatar=avatar,
                where=IN_THE_RIG_PANEL,
            )
        )
    if rig.mapping.guessed:
        found.append(
            Notice(
                "order-guessed",
                "The mouths of {avatar} have only numbers, so their order was guessed. Check it {where}",
                avatar=avatar,
                where=IN_THE_RIG_PANEL,
            )
        )
    if rig.face and rig.is_switched and not rig.drawings(rig.face).can_shut:
        found.append(
            Notice(
                "no-shut-mouth",
                "{avatar} has no drawing of a shut mouth, so its narrowest shows at rest",
                avatar=avatar,
            )
        )
    return found
