"""Which strips the user means."""

from __future__ import annotations

from bpy.types import Scene

from ...errors import refusal
from . import strips
from .strips import Strip


def chosen(scene: Scene, name: str) -> list[Strip]:
    """The named strip, or else the active one or the only one that is heard. A meta strip holds several."""
    if name:
        return _audible(named(scene, name))
    active = strips.active(scene)
    heard = [strip for strip in strips.sounds(scene) if strips.is_audible(strip)]
    if active and any(strip in heard for strip in strips.sounds_of(active)):
        return _audible(active)
    if len(heard) > 1:
        raise refusal(
            "several-strips",
            "There are several sound strips. Choose one in the panel, or click it in the Sequencer",
        )
    if not strips.sounds(scene):
        raise refusal(
            "no-strip", "There is no sound strip. Add one with the folder button, or in the Sequencer"
        )
    return heard or _audible(strips.sounds(scene)[0])


def named(scene: Scene, name: str) -> Strip:
    """The strip that has this name, or had it when it was baked."""
    found = [strip for strip in strips.everything(scene) if strip.name == name]
    found = found or [strip for strip in strips.sounds(scene) if strip.name == name]
    found = found or [strip for strip in strips.sounds(scene) if strips.name_when_marked(strip) == name]
    if not name or not found or not strips.sounds_of(found[0]):
        raise refusal("strip-unknown", "There is no sound strip named {name}. Choose another", name=name)
    return found[0]


def selected(scene: Scene) -> list[Strip]:
    picked = {
        sound for strip in strips.everything(scene) if strip.select for sound in strips.sounds_of(strip)
    }
    if heard := [strip for strip in strips.sounds(scene) if strip in picked and strips.is_audible(strip)]:
        return heard
    raise refusal(
        "no-strip-selected", "No sound strip that is heard is selected. Select some in the Sequencer"
    )


def on_channel(scene: Scene, channel: int) -> list[Strip]:
    if heard := [s for s in strips.sounds(scene) if strips.channel_of(s) == channel and strips.is_audible(s)]:
        return heard
    raise refusal(
        "channel-silent",
        "Channel {channel} has no sound strip that is heard. Choose another",
        channel=channel,
    )


def _audible(strip: Strip) -> list[Strip]:
    if heard := [sound for sound in strips.sounds_of(strip) if strips.is_audible(sound)]:
        return heard
    raise refusal(
        "strip-muted",
        "The strip {strip} or its channel is muted. Unmute it in the Sequencer",
        strip=strip.name,
    )
