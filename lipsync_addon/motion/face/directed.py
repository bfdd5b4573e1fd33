"""From a line's directions to beats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...analysis import Word
from ...directions import MOODS, MOUTH_SIZES, Direction
from .beats import LINE_MOOD, Beat
from .kinds import KINDS, LOOKS_AWAY
from .lines import Line
from .wording import SENTENCE_ENDS

OUTSIDE_S = 1.0  # how far before or after its line a direction may act
AFTER_SPEECH_S = 0.6  # a state that is given no end goes on so long after the last word
LOOK_AFTER_SPEECH_S, LOOK_BACK_S = 1.3, 1.6  # any shorter, and a look after the last word is a twitch
# A feeling comes before its words, and so do these: they start in the pause before them, if there is one.
BREATHED, PAUSE_SHARE, INTO_THE_PAUSE_S = ("sigh", "laugh"), 0.7, 0.5
SYLLABLE_LEAD_S = 0.15  # the head is on its way down as a stressed vowel peaks
OMITS_WITHIN_S = 0.2  # a new recording or text moves a proposed beat a little


def directed_beats(line: Line, directions: Sequence[Direction]) -> list[Beat]:
    """In order of time, and without those that were trimmed off the strip."""
    asked = sorted(_asked(line, directions), key=lambda beat: beat.start)
    ended, next_of_sort = [], dict[str, float]()
    for beat in reversed(asked):
        if KINDS[beat.kind].lasts:
            sort, beat = sort_of(beat), _with_an_end(line, beat, next_of_sort.get(sort_of(beat)))
            next_of_sort[sort] = beat.start
        ended.append(beat)
    return [heard for beat in reversed(ended) if (heard := within(line, beat))]


def line_mood(line: Line) -> list[Beat]:
    utterance = line.utterance
    if not utterance.mood:
        return []
    return [
        Beat.of(utterance.mood, line.first, utterance.mood_strength, line.last)._replace(source=LINE_MOOD)
    ]


def omissions(line: Line, directions: Sequence[Direction]) -> list[tuple[str, float]]:
    """The kind and the moment of each proposed beat that the user has dropped."""
    return [(each.target, each.span(line.delivery.words)[0]) for each in directions if each.action == "omit"]


def is_omitted(beat: Beat, omitted: Sequence[tuple[str, float]]) -> bool:
    return any(kind == beat.kind and abs(moment - beat.start) < OMITS_WITHIN_S for kind, moment in omitted)


def within(line: Line, beat: Beat) -> Beat | None:
    """The part of a beat that lies on the heard part of its line, or just outside an end that is not cut."""
    first = line.first if line.first > 0 else -OUTSIDE_S
    last = line.last if line.is_cut_short else line.delivery.duration + OUTSIDE_S
    if beat.start > last or (beat.end if beat.held else beat.start) < first:
        return None
    if not beat.held:
        return beat
    start = max(beat.start, first)
    return beat._replace(start=start, length=min(beat.end, last) - start)


def _asked(line: Line, directions: Sequence[Direction]) -> Iterator[Beat]:
    delivery = line.delivery
    for index, direction in enumerate(directions):
        if direction.action not in KINDS:
            continue
        start, end = direction.span(delivery.words)
        start = min(max(start, -OUTSIDE_S), delivery.duration + OUTSIDE_S)
        kind = KINDS[direction.action]
        if end is not None and not kind.lasts and end - start < kind.length:
            end = None  # a gesture on one short word still takes its time
        beat = Beat.of(direction.action, start, direction.amount, end, direction.target)._replace(
            source=index
        )
        if beat.kind == "stress" and direction.word is not None and direction.word < len(delivery.words):
            delay = delivery.stressed[direction.word] - delivery.words[direction.word].start - SYLLABLE_LEAD_S
            beat = beat._replace(delay=delay, length=KINDS["stress"].length + max(delay, 0), held=False)
        elif beat.kind in MOODS and not direction.word and not direction.offset:
            beat = beat._replace(delay=-INTO_THE_PAUSE_S)
        elif (beat.kind in MOODS or (beat.kind in BREATHED and not beat.held)) and not direction.offset:
            beat = beat._replace(
                delay=-min(PAUSE_SHARE * _pause_before(direction, delivery.words), INTO_THE_PAUSE_S)
            )
        yield beat


def _pause_before(direction: Direction, words: Sequence[Word]) -> float:
    if direction.word is None or direction.word >= len(words):
        return 0
    return max(words[direction.word].start - (words[direction.word - 1].end if direction.word else 0), 0)


def sort_of(beat: Beat) -> str:
    """A state ends where the next of its sort starts."""
    return "mood" if beat.kind in MOODS else "size" if beat.kind in MOUTH_SIZES else beat.kind


def _with_an_end(line: Line, beat: Beat, next_start: float | None) -> Beat:
    if beat.held:
        return beat
    phrases = line.delivery.phrases
    end = phrases[-1, 1] if len(phrases) else line.delivery.duration
    end += LOOK_AFTER_SPEECH_S if beat.kind == "look" else AFTER_SPEECH_S
    end = max(end, beat.start + beat.length)
    if beat.kind in MOUTH_SIZES:  # voice generators mean the sentence by such a tag
        sentence_ends = (mark.end for mark in line.delivery.marks if mark.kind in SENTENCE_ENDS)
        end = next((each for each in sentence_ends if each > beat.start), end)
    if beat.kind == "look" and beat.target == "back":
        end = beat.start + LOOK_BACK_S
    return beat._replace(
        length=float(min(end, end if next_start is None else next_start)) - beat.start, held=True
    )


def looks_at_someone(beat: Beat) -> bool:
    return beat.kind == "look" and beat.target not in (*LOOKS_AWAY, "back")
