"""Which of the proposed beats are played. Times are the scene's seconds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..performance import Layer
from .beats import Beat
from .kinds import KINDS
from .spans import Spans

QUIET_BEFORE_S, QUIET_AFTER_S = 1.0, 0.7  # around a direction, its part starts nothing of its own
# A second one of these is dropped if it starts so soon after the first has ended, and adds nothing.
RESTS_S = {"blink": 0.33, "look": 0.9, "nod": 0.1, "agree": 0.8, "brows": 0.5, "recoil": 1.5}


def chosen(
    proposed: Sequence[Beat],
    directed: Sequence[Beat],
    quieting: Sequence[Beat],
    edited: Mapping[Layer, Sequence[tuple[float, float]]],
) -> list[Beat]:
    """`quieting` are the directed beats that quiet their part. `edited` has the animator's own spans.

    A proposed beat with no amount is not played, and still crowds others, so that none takes its place.
    """
    quiet, stopped = defaultdict(list), defaultdict(list)
    for beat in quieting:
        quiet[beat.layer].append((beat.start - QUIET_BEFORE_S, beat.end + QUIET_AFTER_S))
    for beat in directed:
        stopped[beat.kind].append((beat.start, beat.end))
    for beat in (*directed, *(beat for beat in proposed if beat.amount)):
        for kind in KINDS[beat.kind].stops:
            stopped[kind].append((beat.start, beat.end))
    quiet_spans = {layer: Spans(quiet[layer]) for layer in Layer}
    stopped_spans = {kind: Spans(spans) for kind, spans in stopped.items()}
    edited_spans = {layer: Spans(spans) for layer, spans in edited.items()}

    def is_edited(beat: Beat) -> bool:
        return beat.layer in edited_spans and edited_spans[beat.layer].touches(*extent(beat))

    def is_played(beat: Beat) -> bool:
        if beat.kind in ("shout", "eye contact"):  # they are as long as the speech, and only steer the rest
            return True
        span = extent(beat) if beat.kind == "blink" else (beat.start, beat.end)
        is_stopped = beat.kind in stopped_spans and stopped_spans[beat.kind].touches(*span)
        return not (is_stopped or is_edited(beat) or quiet_spans[beat.layer].touches(beat.start, beat.start))

    whole = [beat for beat in directed if not (beat.kind == "blink" and not beat.held and is_edited(beat))]
    return [*whole, *(beat for beat in _rested(proposed) if beat.amount and is_played(beat))]


def extent(beat: Beat) -> tuple[float, float]:
    """From when it first moves anything until it last does."""
    kind, start = KINDS[beat.kind], beat.start + beat.delay
    envelopes = [envelope for _, envelope in kind.moves.values()] or [((0, 0), (kind.length, 0))]
    first, last = min(each[0][0] for each in envelopes), max(each[-1][0] for each in envelopes)
    return start + first / beat.pace, beat.end + (last - kind.length) / beat.pace


def _rested(proposed: Sequence[Beat]) -> list[Beat]:
    """Of two that crowd each other, the one with the better reason stays: that is the one proposed first.

    A beat also yields to one that is itself dropped, or a change could ripple through a whole scene.
    """
    by_kind, crowded = defaultdict(list), set()
    for rank, beat in enumerate(proposed):
        if beat.kind in RESTS_S:
            by_kind[beat.kind].append((beat.start, beat.end + RESTS_S[beat.kind], rank))
    for spans in by_kind.values():
        spans.sort()
        for index, (_, end, rank) in enumerate(spans):
            for later in range(index + 1, len(spans)):
                if spans[later][0] > end - 1e-4:
                    break
                crowded.add(max(rank, spans[later][2]))
    return [beat for rank, beat in enumerate(proposed) if rank not in crowded]
