"""Which lines a bake changes, which stay, and which frames it clears."""

from __future__ import annotations

from itertools import compress

from bpy.types import Scene

from ...errors import LipSyncError, refusal
from ...motion import Span
from ...notices import Notice
from ..avatars import Avatar
from ..keying.hand_edits.following import Slide
from ..spans import merged, outside, touches, which_touch
from ..storage import bake_record, lines
from ..storage.bake_record import BakeRecord
from ..storage.timeline import Timeline
from . import hand_edits, overlap, ownership, preflight, status
from .hand_edits import HandKeys
from .status import State


class Scope:
    """It starts with the lines that were asked for, and its methods settle what those run into."""

    def __init__(self, scene: Scene, avatar: Avatar, wanted: dict[int, BakeRecord | None]) -> None:
        self.scene, self.avatar = scene, avatar
        self.elsewhere = ownership.lines_of_other_scenes(scene, avatar)
        own = {line.number: line for line in lines.of_avatar(scene, avatar)}
        # Each baked line, as it was. In a copy of a scene, the original has the say.
        self.before = {
            n: record for n, line in (own | self.elsewhere).items() if (record := bake_record.read(line))
        }
        self.performed = [overlap.perform(scene, n, record) for n, record in wanted.items() if record]
        self.changing = list(wanted)
        self.evicted: list[int] = []  # other scenes' lines that give way

    @property
    def after(self) -> dict[int, BakeRecord]:
        return {line.number: line.record for line in self.performed}

    @property
    def staying(self) -> dict[int, BakeRecord]:
        changing = set(self.changing)
        return {number: record for number, record in self.before.items() if number not in changing}

    def require_not_pushed_down(self) -> None:
        for number in preflight.pushed_down(self.avatar) & set(self.after):
            raise line_pushed_down(self._name(number))

    def settle_other_scenes(self, hand_keys: HandKeys) -> list[Notice]:
        warnings, keyed = [], ownership.authors(self.avatar) if self.elsewhere else set()
        self.before = {
            n: record for n, record in self.before.items() if n not in self.elsewhere or n in keyed
        }
        for line in list(self.performed):
            beneath = [
                n for n in self.elsewhere if n in keyed and touches(self.before[n].span, [line.record.span])
            ]
            if not beneath:
                continue
            own = lines.numbered(self.scene, line.number)
            warnings.append(hand_edits.settle_other_scene(own, self.elsewhere[beneath[0]], hand_keys))
            if hand_keys == "KEEP":
                self.performed.remove(line)
            else:
                self.evicted += beneath
        self.changing += self.evicted
        return warnings

    def drop_unheard_lines(self) -> list[Notice]:
        """A muted or deleted line beneath new keyframes loses its own. A moved one gives a warning."""
        spans = [record.span for record in self.after.values()]
        beneath = [n for n in touching(self.staying, spans) if n not in self.elsewhere]
        found, warnings = status.of_lines(self.scene, self.avatar, beneath) if beneath else {}, []
        for number in beneath:
            if found[number].state in (State.MUTED, State.GONE):
                self.changing.append(number)
                warnings.append(unheard(found[number].name))
            elif found[number].state is State.MOVED:
                warnings.append(
                    Notice(
                        "stale-neighbour",
                        "{line} was moved or cut, and its old keyframes blend in. Press Bake All",
                        line=found[number].name,
                    )
                )
        return warnings

    def warn_of_silent_lines(self) -> list[Notice]:
        return [
            Notice(
                "line-silent",
                "{line}: the mouth stays at rest: no speech is heard, or the strength is 0",
                line=self._name(line.number),
            )
            for line in self.performed
            if not line.speaks
        ]

    def cleared(self, everywhere: bool) -> list[Span]:
        """The old and the new frames of the changing lines, or all that are not another scene's."""
        old = [self.before[number].span for number in self.changing if number in self.before]
        rest = outside(record.span for record in self.staying.values()) if everywhere else []
        return merged([*old, *(record.span for record in self.after.values()), *rest])

    def neighbours(self, cleared: list[Span]) -> list[overlap.PerformedLine]:
        """The staying lines that reach into the cleared frames, and so are keyed again there."""
        return [
            overlap.perform(
                self.elsewhere[number].id_data if number in self.elsewhere else self.scene, number, record
            )
            for number, record in touching(self.staying, cleared).items()
        ]

    def slides(self) -> list[Slide]:
        """The changing lines that play their sound on other frames than before, or no longer do."""
        before, after, slides = timelines(self.before), timelines(self.after), []
        for number in set(self.changing) - set(self.evicted):
            if before.get(number) != after.get(number):
                slides.append(Slide(number, number, after.get(number)))
            if number in after and (parent := lines.numbered(self.scene, number).split_from):
                slides.append(Slide(number, parent, after[number]))
        return slides

    def _name(self, number: int) -> str:
        return lines.numbered(self.scene, number).name


def touching(records: dict[int, BakeRecord], spans: list[Span]) -> dict[int, BakeRecord]:
    reached = which_touch([record.span for record in records.values()], spans)
    return dict(compress(records.items(), reached))


def timelines(records: dict[int, BakeRecord]) -> dict[int, Timeline]:
    return {number: record.timeline for number, record in records.items()}


def unheard(name: str) -> Notice:
    return Notice("line-unheard", "{line}: its strip is muted or deleted, so it has no keyframes", line=name)


def line_pushed_down(name: str) -> LipSyncError:
    return refusal(
        "line-pushed-down",
        "The keyframes of {line} were pushed down to an NLA strip. Mute or delete that strip first",
        line=name,
    )
