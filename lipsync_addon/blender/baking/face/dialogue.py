"""Who says what to whom, as one character's face takes it in."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from bpy.types import Object, Scene

from .... import directions
from ....directions import Direction
from ....motion import Span
from ....motion.face import Beat, Delivery, Utterance, beats_of
from ....notices import Notice
from ...avatars import Avatar
from ...spans import touches
from ...storage import analysis_cache, bake_record, face_properties, line_directions, lines
from ...storage.bake_record import BakeRecord
from ...storage.schema import Line

_DELIVERIES_KEPT = 256

_deliveries: dict[tuple[str, ...], Delivery] = {}


class Turn(NamedTuple):
    """A baked line."""

    line: Line
    record: BakeRecord
    speaker: Object


class Dialogue:
    """A character that is in several scenes plays the same keyframes in all, so it is in the lines of all."""

    def __init__(self, scene: Scene, avatar: Avatar) -> None:
        self.scene, self.root = scene, avatar.root
        by_number = {
            line.number: Turn(line, record, line.avatar)
            for each in sorted(avatar.root.users_scene, key=lambda other: other == scene)
            for present in [set(each.objects)]
            for line in lines.store(each).lines
            if line.avatar in present and (record := bake_record.read(line))
        }
        self.turns = sorted(by_number.values(), key=lambda turn: turn.record.span)

    @cached_property
    def characters(self) -> list[Object]:
        """The roots of all who speak or act."""
        return list(
            dict.fromkeys([*(turn.speaker for turn in self.turns), *face_properties.actors(self.scene)])
        )

    @cached_property
    def addressees(self) -> dict[int, Object | None]:
        """By a line's number: whom it calls by name, else who answers its question, else who spoke last."""
        earlier, later = _last_others(self.turns), _last_others(self.turns[::-1])[::-1]
        found = {}
        for turn, before, after in zip(self.turns, earlier, later, strict=True):
            text = analysis_cache.spoken_text(turn.line) if len(self.characters) > 2 else ""
            called = self._called_in(text, turn.speaker) if text else None
            found[turn.line.number] = called or (after if text.endswith("?") else None) or before or after
        return found

    def named(self, name: str) -> Object | None:
        """A character, by its name or its speaker's in a transcript, or else any object."""
        wanted = name.casefold()
        others = (each for each in self.scene.objects if each.name.casefold() == wanted)
        return self._names.get(wanted) or next(others, None)

    def looked_at_in(self, turn: Turn) -> list[Object | None]:
        """The objects to which a line's directions send this character's eyes."""
        looks = [each.target for each in self.directions_in(turn) if each.action == "look"]
        return [self.scene.camera if target == "camera" else self.named(target) for target in looks]

    def directions_in(self, turn: Turn) -> list[Direction]:
        """Those of a line that are for this character."""
        return [each for each in line_directions.of_line(turn.line) if self._actor(turn, each) == self.root]

    def near(self, span: Span) -> list[Turn]:
        """The lines that touch these frames, and the one that was looked at before them."""
        earlier = [turn for turn in self.turns if turn.record.span[1] < span[0]]
        heard = [turn for turn in earlier if turn.speaker != self.root]
        first_heard = [turn for turn in self.turns if turn.speaker != self.root][:1]
        context = {turn.line.number for turn in (*earlier[-1:], *heard[-1:], *first_heard, *self.turns[:1])}
        return [
            turn for turn in self.turns if turn.line.number in context or touches(turn.record.span, [span])
        ]

    def utterance(self, turn: Turn, resolved: Callable[[Direction], Direction | None]) -> Utterance:
        given = [
            each
            for each in map(resolved, line_directions.of_line(turn.line))
            if each and self._has_target(each)
        ]
        addressee = self.addressees[turn.line.number]
        said = _utterance(turn)
        if turn.speaker != self.root:  # the speaker's own face knows its mood on every frame
            said = said._replace(mood=turn.record.acting.mood, mood_strength=turn.record.acting.mood_strength)
        return said._replace(
            directions=tuple(each for each in given if self._actor(turn, each) == turn.speaker),
            for_listener=tuple(
                each for each in given if self._actor(turn, each) == self.root != turn.speaker
            ),
            addressee=addressee.name if addressee else "",
        )

    def warn_of_names(self, turn: Turn) -> list[Notice]:
        """Of those in a line's directions that are not in the scene, or whose face is off."""
        words, warnings = analysis_cache.words(turn.line), []
        for each in line_directions.of_line(turn.line):
            if not self._has_target(each) or (each.actor and not self.named(each.actor)):
                name = each.actor if self._has_target(each) else each.target
                unknown = Notice("direction-name-unknown", "the scene has nothing named {name}", name=name)
                warnings.append(directions.at_word(unknown, each, words).about(turn.line.name))
            elif each.actor and self.named(each.actor) not in face_properties.actors(self.scene):
                warnings += filter(None, [directions.needing_the_face([each])])
        return warnings

    @cached_property
    def _names(self) -> dict[str, Object]:
        speakers = {turn.line.speaker.strip().casefold(): turn.speaker for turn in self.turns}
        names = speakers | {root.name.casefold(): root for root in self.characters}
        return {name: root for name, root in names.items() if name}

    def _actor(self, turn: Turn, direction: Direction) -> Object | None:
        """A speaker of the same transcript has the tags that name them in a line of their own."""
        if not direction.actor:
            return turn.speaker
        own_line = (turn.line.sound_hash, direction.actor.casefold())
        is_tag = direction not in line_directions.given(turn.line)
        if is_tag and any(
            (t.line.sound_hash, t.line.speaker.strip().casefold()) == own_line for t in self.turns
        ):
            return None
        return self.named(direction.actor)

    def _has_target(self, direction: Direction) -> bool:
        if direction.action != "look":
            return True
        if direction.target == "camera":
            return bool(self.scene.camera)
        return direction.target in directions.LOOKS or bool(self.named(direction.target))

    def _called_in(self, text: str, speaker: Object) -> Object | None:
        """A name is a call where commas or the sentence's ends set it off: "Ben, wait" and "Wait, Ben"."""
        clauses = (clause.strip().casefold() for clause in re.split(r"[,.!?;:—、。！？]", text))
        return next(
            (root for clause in clauses if (root := self._names.get(clause, speaker)) != speaker), None
        )


def beats(scene: Scene, avatar: Avatar, line: Line) -> list[Beat]:
    """What the speaker's face does in a baked line. A beat's source indexes the line's directions."""
    if not (record := bake_record.read(line)):
        return []
    given = line_directions.of_line(line)
    places = [index for index, each in enumerate(given) if not each.actor]
    said = _utterance(Turn(line, record, avatar.root))._replace(directions=tuple(given[i] for i in places))
    return [
        beat if beat.source is None else beat._replace(source=places[beat.source])
        for beat in beats_of(said, face_properties.of_avatar(avatar))
    ]


def _utterance(turn: Turn) -> Utterance:
    line, record, speaker = turn
    if (key := analysis_cache.identity(line)) not in _deliveries:
        if len(_deliveries) >= _DELIVERIES_KEPT:
            del _deliveries[next(iter(_deliveries))]
        _deliveries[key] = Delivery.of(analysis_cache.track(line))
    mood, strength = face_properties.of_line(line)
    lead = record.mouth_settings.lead
    return Utterance(_deliveries[key], record.placement, lead, speaker.name, mood, strength, line.seed)


def _last_others(turns: Iterable[Turn]) -> list[Object | None]:
    """For each turn, the last other character that spoke before it."""
    found: list[Object | None] = []
    last = last_other = None
    for turn in turns:
        if turn.speaker != last:
            last, last_other = turn.speaker, last
        found.append(last_other)
    return found
