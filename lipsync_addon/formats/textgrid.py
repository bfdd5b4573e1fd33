"""Praat's TextGrid with a tier of words and a tier of phones, as the Montreal Forced Aligner writes it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..analysis import Phone, Word
from ..dialog import phonetics, praat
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
    tiers: dict[str, Sequence[Word | Phone]] = {"words": timed_words.printable(track.words), "phones": phones}
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {duration}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, items) in enumerate(tiers.items(), 1):
        rounded = ((round(start, 6), round(end, 6), text) for start, end, text in items)
        intervals = timed_words.gap_free(rounded, duration)
        lines += [f"    item [{number}]:", '        class = "IntervalTier"', f'        name = "{name}"']
        lines += [
            "        xmin = 0",
            f"        xmax = {duration}",
            f"        intervals: size = {len(intervals)}",
        ]
        for index, (start, end, text) in enumerate(intervals, 1):
            quoted = text.replace('"', '""')
            lines += [
                f"        intervals [{index}]:",
                f"            xmin = {start}",
                f"            xmax = {end}",
            ]
            lines.append(f'            text = "{quoted}"')
    yield ("\n".join(lines) + "\n").encode()


def parse(text: str, options: FileOptions) -> Track:
    warnings: list[Notice] = []
    duration, tiers = praat.read(text)
    tiers = [tier for tier in tiers if tier.kind]
    if not any(tier.kind == "phone" for tier in tiers):
        raise refusal(
            "textgrid-no-phones",
            "the TextGrid has no tier named phones. To use its words, give it as the transcript of a sound",
        )
    wanted = timed_words.chosen([tier.speaker for tier in tiers], options.speaker, warnings)
    tiers = [tier for tier, is_wanted in zip(tiers, wanted, strict=True) if is_wanted]
    words = [Word(*interval) for tier in tiers if tier.kind == "word" for interval in tier.intervals]
    labelled = [interval for tier in tiers if tier.kind == "phone" for interval in tier.intervals]
    return timed_words.track_of(words, _phones(labelled, warnings), duration, warnings)


def _phones(intervals: list[praat.Interval], warnings: list[Notice]) -> list[Phone]:
    """A label that stands for several phones shares its time between them."""
    names_of = _readings({interval.text for interval in intervals})
    if unknown := sorted(label for label, names in names_of.items() if not names):
        warnings.append(
            Notice(
                "phones-unknown",
                "the phones {names} are not ARPAbet or IPA, so the mouth only opens for them",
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
