"""Praat's TextGrid with a tier of words and a tier of phones, as the Montreal Forced Aligner writes it.

A line that has speakers or directions has a further tier for each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise, starmap

from ..analysis import Phone, Turn, Word
from ..dialog import Passage, phonetics, praat, tags
from ..dialog.turns import includes, speaker_finder
from ..directions import Direction, tag_of
from ..errors import refusal
from ..notices import Notice, few
from ..track import RATE, Track
from . import table, timed_words
from .options import FileOptions

_UNKNOWN_SOUND = "ah"  # the mouth opens a little
_ONLY_ENGLISH = ("ɹ", "ɚ", "ɝ", "ej", "eɪ", "oʊ", "əw")


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    duration = max(round(track.duration, 6), 1 / RATE)  # Praat refuses a tier of no length
    phones = [phone for phone in timed_words.phones_of(track) if phone.name != timed_words.SILENCE]
    tiers = [
        _interval_tier("words", timed_words.printable(track.words), duration),
        _interval_tier("phones", phones, duration),
    ]
    if track.turns:
        tiers.append(_interval_tier("speakers", _in_sequence(track.turns), duration))
    if track.analysis and track.analysis.directions:
        tiers.append(_point_tier(_marks(track.analysis.directions, track.words, duration), duration))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {duration}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        lines += [f"    item [{number}]:", *(f"        {line}" for line in tier)]
    yield ("\n".join(lines) + "\n").encode()


def parse(text: str, options: FileOptions) -> Track:
    warnings: list[Notice] = []
    duration, tiers = praat.read(text)
    if not any(tier.kind == "phone" for tier in tiers):
        raise refusal(
            "textgrid-no-phones",
            "the TextGrid has no tier named phones. To use its words, "
            "give it as the transcript of an audio file",
        )
    turns = praat.turns_of(tiers)
    speaker_at = speaker_finder(turns)
    labelled = [
        (tier.kind, tier.speaker or speaker_at(interval.start), interval)
        for tier in tiers
        if tier.kind in ("word", "phone")
        for interval in tier.intervals
    ]
    named = [*(tier.speaker for tier in tiers if tier.kind), *(turn.speaker for turn in turns)]
    wanted = set(compress(named, timed_words.chosen(named, options.speaker, warnings)))
    words, phones = (
        [interval for kind, speaker, interval in labelled if kind == each and speaker in wanted]
        for each in ("word", "phone")
    )
    directions = []
    for direction in _directions(tiers, warnings):
        if options.speaker and includes(direction.actor, options.speaker):
            directions.append(direction._replace(actor=""))
        elif not turns or speaker_at(direction.offset) in wanted:
            directions.append(direction)
    return timed_words.track_of(
        starmap(Word, words),
        _phones(phones, warnings),
        duration,
        warnings,
        turns=turns,
        directions=directions,
    )


def _interval_tier(name: str, items: Iterable[tuple[float, float, str]], duration: float) -> list[str]:
    rounded = ((round(start, 6), round(end, 6), text) for start, end, text in items)
    intervals = timed_words.gap_free(rounded, duration)
    lines = [*_tier_head("IntervalTier", name, duration), f"intervals: size = {len(intervals)}"]
    for index, (start, end, text) in enumerate(intervals, 1):
        lines += [f"intervals [{index}]:", f"    xmin = {start}", f"    xmax = {end}"]
        lines.append(f"    text = {_quoted(text)}")
    return lines


def _point_tier(marks: dict[float, str], duration: float) -> list[str]:
    lines = [*_tier_head("TextTier", praat.DIRECTIONS_TIER, duration), f"points: size = {len(marks)}"]
    for index, (time, mark) in enumerate(sorted(marks.items()), 1):
        lines += [f"points [{index}]:", f"    number = {time}", f"    mark = {_quoted(mark)}"]
    return lines


def _tier_head(kind: str, name: str, duration: float) -> list[str]:
    return [f'class = "{kind}"', f'name = "{name}"', "xmin = 0", f"xmax = {duration}"]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _in_sequence(turns: Sequence[Turn]) -> list[Word]:
    """A tier has no overlaps, so a turn ends where the next begins."""
    cut = [turn._replace(end=min(turn.end, after.start)) for turn, after in pairwise(turns)]
    return timed_words.printable(starmap(Word, (*cut, turns[-1])))


def _marks(directions: Sequence[Direction], words: Sequence[Word], duration: float) -> dict[float, str]:
    """The tags at each time, since Praat allows one point there. Those that close a span come first."""
    opening, closing = [], []
    for direction in directions:
        if direction.action != "omit":
            start, end = direction.span(words)
            opening.append((start, tag_of(direction)))
            if end is not None and end > start:
                closing.append((end, tag_of(direction._replace(amount=1.0)).replace("[", "[/", 1)))
    marks: dict[float, str] = defaultdict(str)
    for time, tag in (*closing, *opening):
        marks[round(min(max(time, 0), duration), 6)] += tag
    return marks


def _directions(tiers: list[praat.Tier], warnings: list[Notice]) -> Iterator[Direction]:
    points = [point for tier in tiers if tier.kind == "direction" for point in tier.intervals]
    marks = tags.taken_out([Passage(point.text) for point in points], warnings)
    for point, mark in zip(points, marks, strict=True):
        for tag in mark.tags:
            length = round(points[tag.until.passage].start - point.start, 6) if tag.until else None
            yield tag.direction._replace(offset=point.start, length=length or None)


def _phones(intervals: list[praat.Interval], warnings: list[Notice]) -> list[Phone]:
    """A label that stands for several phones shares its time between them."""
    names_of = _readings({interval.text for interval in intervals})
    if unknown := sorted(label for label, names in names_of.items() if not names):
        warnings.append(
            Notice(
                "phones-unknown",
                "the phonemes {names} are not ARPAbet or IPA, so the mouth only opens for them",
                names=few(map(table.shown, unknown)),
            )
        )
    phones: list[Phone] = []
    for start, end, label in intervals:
        names = names_of[label] or [_UNKNOWN_SOUND]
        edges = [*(start + (end - start) * index / len(names) for index in range(len(names))), end]
        phones += map(Phone, edges, edges[1:], names)
    return phones


def _readings(labels: set[str]) -> dict[str, list[str]]:
    """Our phones for each label. All of a file's labels tell whether it is in ARPAbet or in IPA."""
    if unheard := labels & {"spn"}:  # the aligner's label for a word that its dictionary lacks
        return _readings(labels - unheard) | {"spn": []}
    named = {label: phonetics.from_name(label) for label in labels}
    is_arpabet = any(label.isupper() for label in labels) and all(map(str.isascii, labels))
    if is_arpabet or all(named.values()):
        return {label: [name] if name else [] for label, name in named.items()}
    language = "en" if labels & set(_ONLY_ENGLISH) else ""
    ipa = {label: [sound[0] for sound in phonetics.from_ipa(label[:8], language)] for label in labels}
    return ipa | {"ʔ": ["hh"]}
