"""Finding who speaks: "ANNA:", a screenplay's heading, a meeting's "Anna 0:02", and their many relatives.

Many of these forms could also be speech, as "Listen:" is. Such a label counts only in a text that names its
speakers, and is marked as unsure, so that the audio has the last word.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .. import directions
from ..notices import Notice
from . import Passage
from .tags import known_direction
from .turns import names_in

MOST_NAME_WORDS = 3
MOST_LABEL_WORDS = 7  # "Man in the hat"

_TIME = r"[\[(]?\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AP]M)?[\])]?"
_TIMES = rf"{_TIME}(?: ?[-–>]{{1,3}} ?{_TIME})?"
# What may stand before a label: a bullet or a dash, a line's number, and its time.
_LEAD = re.compile(
    rf"(?:[-–—>#•\s]|\* ){{0,80}}+(?:\(?\d{{1,5}}[.)]?\s+)?(?:(?P<time>{_TIMES})[-–—|\s]{{0,9}})?"
)
_LEADING_TIME = re.compile(rf"\s{{0,80}}{_TIMES}(?!\S)")
_LEADING_TAGS = re.compile(r"(?:\[[^\[\]]{1,80}\]\s*+(?![:：])){0,9}")
_WRAPPED = re.compile(
    r"(?P<mark>\*{1,3}|_{1,2})(?P<a>[^*]{1,100}?)(?P=mark)|\[(?P<b>[^\[\]:]{1,60}(?::|(?=\] ?:)))\]"
)
_NAME = r"(?P<name>[^\W\d_][\w.'’#&/+＆・ -]{0,60}?)"
_NOTES = (
    rf"(?:\s{{0,9}}(?:[-–|] )?(?P<time>{_TIMES})| ?[(（][^()（）]{{0,80}}[)）]| ?\[[^\[\]]{{0,80}}\]){{0,3}}"
)
_FORMS = {
    # The colon of 10:30 or https:// does not count.
    "colon": re.compile(rf"{_NAME}(?:, ?(?P<more>[^:：.!?()]{{1,60}}?))?{_NOTES}\s?(?::(?![\d/])|：)"),
    "heading": re.compile(rf"{_NAME}{_NOTES}\s*$"),
    "dash": re.compile(rf"{_NAME}{_NOTES}(?:\s+[-–—=>]{{1,2}}(?!\S)|\t)"),
    "capitals": re.compile(rf"{_NAME}{_NOTES}(?:[.;]\s|[–—]|-\s|\s{{2}})(?=\s*\S)"),  # "HAMLET. To be"
    "quotes": re.compile(rf"{_NAME}{_NOTES}(?=「.*」\s*$)"),
    "brackets": re.compile(rf"[\[(【（]{_NAME}[\])】）](?=\s*\S)"),
}
# Before a second label on one line, as in a job list's cell.
_NEXT_LABEL = re.compile(
    r"(?<=[.!?…,。！？”\"\]])\s{1,9}(?=(?:[-–] ?)?(?:(?:Dr|Mr|Mrs|Ms)\. )?[^\W\d_a-z][\w'’]{0,20}"
    r"(?: [A-Z\d&][\w'’]{0,20}){0,2}(?: \([^()]{0,80}\))?(?::\s|：))"
)
_TITLE = re.compile(r"(?i)\b(?:dr|mr|mrs|ms|prof|st|sgt|capt|lt|[a-z])\.$")
_NO_NAME = re.compile(
    r"(?i)(?:int|ext)\b.*|fade (?:in|out)|.*\b(?:cut|dissolve|fade) to|the end|title|author"
    r"|(?:scene|act|chapter)(?: [\dIVX].*)?|well|yes|no|oh|ah|ok|okay|so|but|and|wait|hey|now|i|you|it|um|uh"
)
_STYLING = re.compile(r"</?[a-zA-Z][^<>]{0,500}>|\{\\[^{}]{0,500}\}")


class _Label(NamedTuple):
    form: str
    name: str
    text: str  # as it would be spoken
    rest: str  # of its line
    is_strong: bool  # enough to show that the text names its speakers


class _Line(NamedTuple):
    passage: Passage
    label: _Label | None


def with_speakers(blocks: Sequence[Passage], warnings: list[Notice]) -> list[Passage]:
    """A speaker goes on until the next is named. Lines of one speaker and one time are joined."""
    lines = _believed([line for block in blocks for line in _lines(block)])
    counts = Counter(label.name.casefold() for _, label in lines if label)
    groups: list[list[Passage]] = []
    speaker = ""
    for passage, label in lines:
        if label:
            is_sure = bool(passage.speaker) or (label.is_strong and counts[label.name.casefold()] > 1)
            name = passage.speaker or label.name
            passage = Passage(label.rest, name, passage.span, label.text, is_unsure=not is_sure)
        speaker = passage.speaker or speaker
        if label or not groups or (groups[-1][0].speaker, groups[-1][0].span) != (speaker, passage.span):
            groups.append([])
        groups[-1].append(passage._replace(speaker=speaker))
    if len({group[0].speaker.casefold() for group in groups} - {""}) > 1:
        warnings += _unnamed_change(lines)
    return [group[0]._replace(text="\n".join(line.text for line in group)) for group in groups]


def is_name(text: str) -> bool:
    """Whether it is written as a name or several, such as "Dr. Lee" or "BEN and CARL"."""
    names = [name.split() for name in names_in(text) or [text]]
    return all(
        0 < len(words) <= MOST_NAME_WORDS and not (words[0][0].islower() or words[-1][0].islower())
        for words in names
    )


def _lines(block: Passage) -> Iterator[_Line]:
    """A block's lines, each with what may be its label."""
    lines = [_STYLING.sub("", line) for line in block.text.split("\n")]  # styling may wrap a label
    has_times = not block.span and len([line for line in lines if _LEADING_TIME.match(line)]) > 1
    plain = [
        line[found.end() :] if has_times and (found := _LEADING_TIME.match(line)) else line for line in lines
    ]
    filled = [number for number, line in enumerate(plain) if line.strip()]
    following = {number: plain[later] for number, later in zip(filled, filled[1:], strict=False)}
    is_after_heading = False
    for number, line in enumerate(lines):
        label = _label(line)
        if label and label.form == "heading":
            starts_paragraph = number == 0 or not plain[number - 1].strip()
            is_possible = not (block.span or is_after_heading)
            label = _heading(label, following.get(number, ""), starts_paragraph) if is_possible else None
        if plain[number].strip():
            is_after_heading = bool(label and not label.rest.strip())
        if label and label.form == "colon":
            yield from _turns_of_one_line(block, plain[number])
        else:
            yield _Line(block._replace(text=plain[number]), label)


def _turns_of_one_line(block: Passage, line: str) -> Iterator[_Line]:
    first, start = _label(line), 0
    for gap in _NEXT_LABEL.finditer(line, len(line) - len(first.rest) if first else 0):
        if not _TITLE.search(line[max(0, gap.start() - 6) : gap.start()]):
            yield _Line(block._replace(text=line[start : gap.start()]), _label(line[start : gap.start()]))
            start = gap.end()
    yield _Line(block._replace(text=line[start:]), _label(line[start:]))


def _label(line: str) -> _Label | None:
    lead = _LEAD.match(line)
    tags = _LEADING_TAGS.match(line, lead.end() if lead else 0)
    assert lead and tags  # both match an empty text
    for start in dict.fromkeys((lead.end(), tags.end())):  # "[Ben] Hello", or else "[sad] BEN: Hello"
        text, is_marked = line[start:], bool(lead["time"]) or "#" in lead[0]
        if wrapped := _WRAPPED.match(text):
            text, is_marked = (wrapped["a"] or wrapped["b"]) + text[wrapped.end() :], True
        for form, pattern in _FORMS.items():
            if form == "brackets" and _FORMS["colon"].match(line, tags.end()):
                continue
            if (found := pattern.match(text)) and (name := _name(form, found)):
                is_marked |= bool(found.groupdict().get("time"))
                is_strong = is_name(name) and (form == "colon" or (form == "heading" and is_marked))
                spoken = name if form == "brackets" else re.sub(_TIMES, "", found[0])
                if not is_strong and re.search(r"\d\s+$", lead[0]) and not lead["time"]:
                    spoken = lead[0] + spoken  # "3 things to know:"
                return _Label(form, name, line[lead.end() : start] + spoken, text[found.end() :], is_strong)
    return None


def _name(form: str, found: re.Match[str]) -> str:
    """Nothing if what was found cannot be a name in this form."""
    name = " ".join(found["name"].split())
    if (more := found.groupdict().get("more")) and is_name(more) and not known_direction(more):
        name += f", {more.strip()}"
    words = name.split()
    has_full_stop = any(word.endswith(".") and not _TITLE.search(word) for word in words)
    if _NO_NAME.fullmatch(name) or has_full_stop or len(words) > MOST_LABEL_WORDS or " - " in name:
        return ""
    if form == "capitals":
        return name if name.isupper() and len(name) > 1 and is_name(name) else ""
    if form == "brackets":  # [JawOpen] is a shape key
        is_tag = known_direction(name) or directions.is_caption(name) or re.search(r"[a-z][A-Z]|[_.]", name)
        return name if is_name(name) and not is_tag else ""
    return name if form == "colon" or is_name(name) else ""


def _heading(label: _Label, following: str, starts_paragraph: bool) -> _Label | None:
    """A name on a line of its own is a label only if speech follows."""
    next_label = _label(following)
    if not following or (next_label and next_label.is_strong):
        return None
    if label.name.isupper() and following != following.upper():
        return label._replace(is_strong=True)
    return label if label.is_strong or starts_paragraph else label._replace(form="word")


def _believed(lines: list[_Line]) -> list[_Line]:
    """Drops the weak labels of a text that does not seem to name its speakers."""
    found = [label for _, label in lines if label]
    counts = Counter((label.form, label.name.casefold()) for label in found)
    names = {label.name.casefold() for label in found if label.is_strong}
    names |= {passage.speaker.casefold() for passage, _ in lines if passage.speaker}
    # A form is the text's habit if it has several names, and either starts the text or repeats one.
    first = next((label for passage, label in lines if passage.text.strip()), None)
    forms = Counter(form for form, _ in counts)
    habits = {form for (form, _), count in counts.items() if count > 1} | ({first.form} if first else set())
    habits = {form for form in habits if forms[form] > 1}

    def is_believed(passage: Passage, label: _Label) -> bool:
        if label.is_strong or label.name.casefold() in names:
            return True
        if passage.speaker:
            return False
        if label.form in ("word", "brackets"):  # these are too often a word, or a tag
            return label.form in habits and not names and label.form == "brackets"
        return bool(names) or label.form in habits

    return [
        _Line(passage, label if label and is_believed(passage, label) else None) for passage, label in lines
    ]


def _unnamed_change(lines: Sequence[_Line]) -> list[Notice]:
    """Captions mark a new speaker with ">>", and subtitles with a dash on a cue's second line."""
    for before, (passage, label) in zip(lines, lines[1:], strict=False):
        text = passage.text.strip()
        is_reply = text.startswith(("-", "–")) and passage.span and passage.span == before.passage.span
        is_named = label or passage.speaker != before.passage.speaker
        if (is_reply or text.startswith(">>")) and not is_named:
            return [
                Notice(
                    "speaker-change-unnamed",
                    'a new speaker has no name at "{text}", so the one before goes on',
                    text=text[:40],
                )
            ]
    return []
