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
from ..notices import Notice, few
from . import Passage
from .tags import known_direction
from .turns import names_in

MOST_NAME_WORDS = 3
MOST_LABEL_WORDS = 7  # "Man in the hat"

_TIME = r"[\[(]?\d{1,3}(?:[:;]\d\d){1,3}(?:[.,]\d{1,3})?(?: ?[AP]M)?[\])]?"
_TIMES = rf"{_TIME}(?: ?[-–>]{{1,3}} ?{_TIME})?"
_LINE_NUMBER = r"\(?(?:\d{1,5}(?:\.\d{1,3})*[.)]?|[a-z]\))\s+(?:\| )?|[A-Z]{1,3}[_-]?\d{3,6}\s+(?=\w)"
# What may stand before a label: a bullet or a dash, a line's number, and its time.
_LEAD = re.compile(rf"(?:[-–—>#•\s]|\* ){{0,80}}+(?:{_LINE_NUMBER})?(?:(?P<time>{_TIMES})[-–—|\s]{{0,9}})?")
_LEADING_TIME = re.compile(rf"\s{{0,80}}{_TIMES}(?:(?<=\])|(?!\S))")
_LEADING_TAGS = re.compile(r"(?:\[[^\[\]]{1,80}\]\s*+(?![:：])){0,9}")
_WRAPPED = re.compile(
    r"(?P<mark>\*{1,3}|_{1,2})(?P<a>[^*]{1,100}?)(?P=mark)|\[(?P<b>[^\[\]:]{1,60}(?::|(?=\] ?:)))\]"
)
_NAME = r"@?(?P<name>[^\W\d_][\w.'’#&/+＆・ -]{0,60}?)"
_NOTES = (
    rf"(?:\s{{0,9}}(?:[-–|] )?(?P<time>{_TIMES})| ?[(（][^()（）]{{0,80}}[)）]| ?\[[^\[\]]{{0,80}}\]){{0,3}}"
)
_COLON = r"\s?(?:(?<!\d):++(?!/)|:++(?![\d/])|：)"  # not that of 10:30 or https://
# The first that fits is taken.
_FORMS = {
    "colon": re.compile(rf"{_NAME}(?:, ?(?P<more>[^:：.!?()]{{1,60}}?))?{_NOTES}{_COLON}"),
    "meeting": re.compile(
        rf"(?P<name>[^\s\d][^:：()]{{0,60}}?)(?: \([^()]{{0,80}}\))?(?:\s\s|\t)\s*{_TIME}\s*$"
    ),
    "heading": re.compile(rf"{_NAME}{_NOTES}\s*+\^?$"),  # Fountain marks two who speak at once with ^
    "dash": re.compile(rf"{_NAME}{_NOTES}(?:\s+[-–—=>]{{1,2}}(?!\S)|\t|\s?[|>])"),
    # "HAMLET. To be", or only a space before a sentence.
    "capitals": re.compile(rf"{_NAME}{_NOTES}(?:[.;]\s|[–—]|-\s|\s{{2}}| (?=[A-Z][a-z]|[AI]\b))(?=\s*\S)"),
    "quotes": re.compile(rf"{_NAME}{_NOTES}(?=「.*」\s*$)"),
    "brackets": re.compile(rf"[\[(【（<{{]{_NAME}[\])】）>}}](?: (?P<time>{_TIME})|(?=\s*\S))"),
    # Whatever else stands before a colon, such as "1st Guard" or "???".
    "other": re.compile(rf"(?P<name>[^:：.!?…。()\[\]*]{{1,80}}?|\?{{1,5}}){_NOTES}{_COLON}"),
}
_TITLES = "dr|mr|mrs|ms|mme|mlle|sr|sra|jr|hr|fr|prof|rev|st|sgt|cpl|pvt|capt|lt|maj|col|gen|det|insp|sen|gov"
_TITLE = re.compile(rf"(?i)\b(?:{_TITLES}|[a-z])\.$")
_NUMBERED = r"(?i:speaker[ _]?|s)\d{1,2}"  # as transcribers and voice generators name them
# Before a further label on one line, as in a job list's cell.
_NEXT_LABEL = re.compile(
    rf"(?<=[.!?…,。！？”\"\]])\s{{1,9}}(?=(?:[-–] ?)?(?:(?i:{_TITLES})\. )?[^\W\d_a-z][\w'’]{{0,20}}"
    r"(?: [A-Z\d&][\w'’]{0,20}){0,2}(?: \([^()]{0,80}\))?(?::\s|：))"
    r"|(?<=[a-z]{2})(?: /)? (?=[A-Z]{2,20}:\s)"
    rf"|(?<=\S)\s{{1,9}}(?=\[{_NUMBERED}\])"
)
_SCREENPLAY_TERM = re.compile(
    r"(?i)(?:int|ext)\b.*|fade (?:in|out)|.*\b(?:cut|dissolve|fade) to|the end|title"
    r"|(?:scene|act|chapter|episode|part)(?: [\dIVX].*)?"
)
_COMMON_WORD = re.compile("(?i)well|yes|no|oh|ah|ok|okay|so|but|and|wait|hey|now|i|you|it|um|uh|author")
_SIGNS_AROUND = re.compile(r"^[^\w?]+|[^\w?\u0900-\u0e7f]+$")  # Indic and Thai names end in vowel marks
_STYLING = re.compile(r"<(?![A-Z][a-z]{2,20}>)/?[a-zA-Z][^<>]{0,500}>|\{\\[^{}]{0,500}\}")  # but not <Ben>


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
    possible = [line for block in blocks for line in _lines(block)]
    lines = _believed(possible)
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
    if speaker:
        warnings += _passed_over(possible, lines)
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
    lines = [_without_layout(line) for line in block.text.split("\n")]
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
            starts_paragraph = not block.span and (number == 0 or not plain[number - 1].strip())
            is_possible = not (is_after_heading or (block.span and number))
            label = _heading(label, following.get(number, ""), starts_paragraph) if is_possible else None
        if plain[number].strip():
            is_after_heading = bool(label and not label.rest.strip())
        yield from _turns_of_one_line(_Line(block._replace(text=plain[number]), label))


def _without_layout(line: str) -> str:
    """Styling may wrap a label, and bars frame the row of a Markdown table."""
    line = _STYLING.sub("", line)
    return line.strip().strip("|") if line.startswith("|") else line


def _turns_of_one_line(line: _Line) -> Iterator[_Line]:
    """In a line that starts with no label, as prose does, a later one is weak."""
    passage, first = line
    text = first.rest if first else passage.text
    gaps = [
        gap
        for gap in _NEXT_LABEL.finditer(text)
        if not _TITLE.search(text[max(0, gap.start() - 6) : gap.start()])
    ]
    if not gaps:
        yield line
        return
    own = text[: gaps[0].start()]
    head = passage.text[: len(passage.text) - len(text)]
    yield _Line(passage._replace(text=head + own), first and first._replace(rest=own))
    for gap, stop in zip(gaps, [*(gap.start() for gap in gaps[1:]), len(text)], strict=True):
        label = _label(text[gap.end() : stop])
        if label and not (first and first.is_strong):
            label = label._replace(form="other", is_strong=False)
        yield _Line(passage._replace(text=text[gap.end() : stop]), label)


def _label(line: str) -> _Label | None:
    lead = _LEAD.match(line)
    tags = _LEADING_TAGS.match(line, lead.end() if lead else 0)
    assert lead and tags  # both match an empty text
    for start in dict.fromkeys((lead.end(), tags.end())):  # "[Ben] Hello", or else "[sad] BEN: Hello"
        text, is_marked = line[start:], bool(lead["time"]) or "#" in lead[0]
        if wrapped := _WRAPPED.match(text):
            text, is_marked = (wrapped["a"] or wrapped["b"]) + text[wrapped.end() :], True
        for form, pattern in _FORMS.items():
            if form == "brackets" and tags[0] and _FORMS["colon"].match(line, tags.end()):
                continue
            if (found := pattern.match(text)) and (name := _name(form, found)):
                is_marked |= bool(found.groupdict().get("time"))
                is_strong = _is_strong(form, name, is_marked)
                spoken = name if form == "brackets" else re.sub(_TIMES, "", found[0])
                if not is_strong and re.search(r"\d\s+$", lead[0]) and not lead["time"]:
                    spoken = lead[0] + spoken  # "3 things to know:"
                return _Label(form, name, line[lead.end() : start] + spoken, text[found.end() :], is_strong)
    return None


def _is_strong(form: str, name: str, is_marked: bool) -> bool:
    """`is_marked` says that it has a time, or is set off as a heading or in bold."""
    if form == "meeting" or (form == "brackets" and re.fullmatch(_NUMBERED, name)):
        return True
    is_plain_name = is_name(name) and not _COMMON_WORD.fullmatch(name)
    if form == "other":  # it has letters that `_NAME` lacks, or signs around it
        return is_plain_name and name[0].isalpha() and len(name.split()) == 1
    return is_plain_name and (form == "colon" or (form in ("heading", "brackets") and is_marked))


def _name(form: str, found: re.Match[str]) -> str:
    """Nothing if what was found cannot be a name in this form."""
    name = " ".join(found["name"].split())
    if (more := found.groupdict().get("more")) and is_name(more) and not known_direction(more):
        name += f", {more.strip()}"
    if _SCREENPLAY_TERM.fullmatch(name) or " - " in name:
        return ""
    if form == "other":
        return _SIGNS_AROUND.sub("", name)
    words = name.split()
    if any(word.endswith(".") and not _TITLE.search(word) for word in words) or len(words) > MOST_LABEL_WORDS:
        return ""
    if form in ("colon", "meeting"):
        return name
    if _COMMON_WORD.fullmatch(name):
        return ""
    if form == "capitals":
        return name if name.isupper() and len(name) > 1 and is_name(name) else ""
    if form == "brackets" and not re.fullmatch(_NUMBERED, name):  # [JawOpen] is a shape key
        is_tag = known_direction(name) or directions.is_caption(name) or re.search(r"[a-z][A-Z]|[_.]", name)
        return name if is_name(name) and not is_tag else ""
    return name if is_name(name) or (form == "dash" and len(words) == 1) else ""


def _heading(label: _Label, following: str, starts_paragraph: bool) -> _Label | None:
    """A name on a line of its own is a label only if speech follows."""
    next_label = _label(following)
    if not following or (next_label and next_label.is_strong):
        return None
    if label.name.isupper() and following != following.upper():
        return label._replace(is_strong=True)
    if label.is_strong or starts_paragraph:
        return label
    # A list or a wrapped sentence also has short lines, and without capitals any line looks like a name.
    is_mid_text = following.strip()[0].islower() or (next_label and next_label.form == "heading")
    is_likely = label.name[0].isupper() and not (is_mid_text or following.isupper())
    return label if is_likely else label._replace(form="word")


def _believed(lines: list[_Line]) -> list[_Line]:
    """Drops the weak labels of a text that does not seem to name its speakers."""
    found = [label for _, label in lines if label]
    counts = Counter((label.form, label.name.casefold()) for label in found)
    names = {label.name.casefold() for label in found if label.is_strong}
    strong_forms = {label.form for label in found if label.is_strong}
    names |= {passage.speaker.casefold() for passage, _ in lines if passage.speaker}
    # A form is the text's habit if it has several names, and either starts the text or repeats one.
    first = next((label for passage, label in lines if passage.text.strip()), None)
    forms = Counter(form for form, _ in counts)
    habits = {form for (form, _), count in counts.items() if count > 1} | ({first.form} if first else set())
    habits = {form for form in habits if forms[form] > 1} - {"word", "other"}

    def is_believed(passage: Passage, label: _Label) -> bool:
        if label.is_strong or label.name.casefold() in names:
            return True
        if passage.speaker:
            return False
        if label.form in ("word", "brackets"):  # these are too often a word, or a tag
            return label.form in habits and strong_forms <= {label.form}
        return bool(names) or label.form in habits

    return [
        _Line(passage, label if label and is_believed(passage, label) else None) for passage, label in lines
    ]


def _passed_over(possible: Sequence[_Line], believed: Sequence[_Line]) -> list[Notice]:
    """The audio cannot tell a name in brackets from a tag, since neither is spoken."""
    labels = (maybe.label for maybe, line in zip(possible, believed, strict=True) if not line.label)
    if not (names := few(label.name for label in labels if label and label.form == "brackets")):
        return []
    return [
        Notice(
            "label-passed-over",
            '"{label}" was not taken as a speaker. If it is one, write it with a colon, as in ANNA: Hello',
            label=names,
        )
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
                    'a new speaker has no name at "{text}", so the previous speaker continues',
                    text=text[:40],
                )
            ]
    return []
