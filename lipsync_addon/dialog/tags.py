"""Taking the directions out of a text: [tags], (parentheticals) and *stress*."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from .. import directions
from ..directions import Direction
from ..errors import LipSyncError
from ..notices import Notice
from . import Passage, Place, Tag, letters_in
from .phrases import is_unspaced

MOST_WARNINGS = 10
ASIDE_MARK = "\x1f"  # stands for the asterisks of an action, which must not reach the words
# What may be spoken, or may be a stage direction. Only the sound can tell.
ASIDE = re.compile(rf"(\([^()]{{0,500}}\)|（[^（）]{{0,500}}）|{ASIDE_MARK}[^{ASIDE_MARK}]*{ASIDE_MARK})")

_MARKUP = re.compile(
    r"[\[【［](?P<tag>[^\[\]【】［］]{0,500})[\]】］]"
    r"|[(（](?P<parenthetical>[^()（）\[\]*]{1,80})[)）]"
    r"|(?P<stars>\*{1,3})(?=[^\s*])(?P<starred>[^*\n]{1,200})(?<!\s)(?P=stars)"
    r"|[\[［](?P<unclosed_tag>[^\[\]［］\n]{0,40})"
    r"|(?P<lone_star>(?<![\w*])\*+(?=\w)|(?<=[^\s*])\*(?![\w*]))"
    r"|[\]］]|(?<!\S)\*+(?!\S)"  # a stray bracket, or a bullet
)
_CLOSING = re.compile(r"\s*(?P<actor>[^:/]+:)?\s*/\s*(?P<name>.*)", re.DOTALL)
_SEVERAL = re.compile(r"[;、]|,(?!\d)")  # as in (smiling, to Ben)
_ADDRESSED = re.compile(r"(?i)\s*to\s+(.+?)\s*")
_VERB = re.compile(r"\b\w{3,}(?:[^\Ws]s|ing)\b")  # *door slams*
_OPENERS = "([“‘«„¿¡「『（"
_LOOK_AROUND = 200  # characters in which to find a tag's word for a warning


def taken_out(passages: Sequence[Passage], warnings: list[Notice]) -> list[Passage]:
    """The passages with their directions moved from `text` to `tags`."""
    reader = _Reader({passage.speaker.casefold() for passage in passages})
    plain = [reader.read(passage) for passage in passages]
    reader.close_holds(plain)
    warnings += reader.warnings[:MOST_WARNINGS]
    if (count := len(reader.warnings) - MOST_WARNINGS) > 0:
        warnings.append(Notice("tags-more-faults", "{count} more tags have mistakes", count=count))
    return [passage._replace(tags=tuple(tags)) for passage, tags in zip(plain, reader.tags, strict=True)]


class _Reader:
    """Reads passages in order, since a span may close in a later subtitle."""

    def __init__(self, speakers: set[str]) -> None:
        self.tags: list[list[Tag]] = []  # for each passage
        self.warnings: list[Notice] = []
        self._speakers = speakers
        self._speaker = ""
        self._letter = 0
        # For each kind of tag, and each speaker, where the latest one is in `tags`.
        self._open: dict[tuple[str, ...], dict[str, tuple[int, int]]] = defaultdict(dict)
        self._holds: dict[tuple[int, int], str] = {}  # the word of each that must be closed, and is not yet

    def read(self, passage: Passage) -> Passage:
        """Returns it without its markup."""
        self.tags.append([])
        self._speaker, self._letter = passage.speaker.casefold(), 0
        label = self._plain(passage.label).replace(ASIDE_MARK, "")
        self.tags[-1] = [tag._replace(letter=tag.letter - self._letter) for tag in self.tags[-1]]
        self._letter = 0
        if manner := re.search(r",([^():：]*)", label):  # "BEN, angrily:"
            self._add_known(manner[1])
        return passage._replace(label=label, text=self._plain(passage.text.replace(ASIDE_MARK, " ")))

    def close_holds(self, passages: Sequence[Passage]) -> None:
        """A [no blink] that is never closed lasts until its speaker stops."""
        turn_ends = list(range(len(passages)))
        for number in reversed(range(len(passages) - 1)):
            if passages[number].speaker == passages[number + 1].speaker:
                turn_ends[number] = turn_ends[number + 1]
        lengths = [letters_in(passage.text) for passage in passages] if self._holds else []
        for (number, index), word in self._holds.items():
            tag, last = self.tags[number][index], turn_ends[number]
            self.tags[number][index] = tag._replace(until=Place(last, lengths[last]))
            unclosed = Notice(
                "span-unclosed",
                "[{tag}] has no [/{tag}], so it lasts until the speaker stops",
                tag=tag.direction.action,
            )
            self._warn(unclosed, word)

    def _plain(self, text: str) -> str:
        parts, position = [""], 0
        while True:
            found = _MARKUP.search(text, position)
            spoken = text[position : found.start() if found else len(text)]
            if spoken:
                parts.append(spoken)
                self._letter += letters_in(spoken)
            if not found:
                return "".join(parts)
            kept, position = self._markup(found)
            if kept or _joins_two_words(parts[-1][-1:], text[position : position + 1]):
                parts.append(kept or " ")

    def _markup(self, found: re.Match[str]) -> tuple[str, int]:
        """Returns what stays in the text, and where to read on."""
        if found["tag"] is not None:
            for tag in filter(str.strip, _SEVERAL.split(found["tag"])):
                self._add_tag(tag, found)
        elif found["parenthetical"] and not self._add_known(found["parenthetical"]):
            self._letter += letters_in(found[0])
            return found[0], found.end()
        elif found["starred"]:
            return self._add_starred(found), found.end()
        elif found["unclosed_tag"] is not None:
            return "", self._add_unclosed(found)
        elif found["lone_star"]:
            lone = Notice("stress-unclosed", "a stress needs an asterisk on both sides, as in *word*")
            self._warn(lone, _word_at(found.string, found.start(), found.end(), prefer_next=False))
        return "", found.end()

    def _add_tag(self, tag: str, found: re.Match[str]) -> None:
        closing = _CLOSING.fullmatch(tag)
        word = _word_at(found.string, found.start(), found.end(), prefer_next=not closing)
        if closing:
            name = "look back" if closing["name"].strip().lower() == "look" else closing["name"]
            tag = (closing["actor"] or "") + name
        try:
            direction, fault = directions.parse_leniently(tag)
        except LipSyncError as error:
            self._warn(error.notice, word)
            return
        if closing:
            self._close(direction, word)
            return
        if fault:
            self._warn(fault, word)
        self._add(self._addressed(tag) or direction)
        if direction.action in directions.HOLDS:
            self._holds[self._open[_kind(direction)][self._speaker]] = word

    def _add_known(self, parenthetical: str) -> bool:
        """Returns whether all of it is directions, so that none of it can be spoken."""
        found = [self._addressed(part) or known_direction(part) for part in _SEVERAL.split(parenthetical)]
        for direction in filter(None, found):
            self._add(direction)
        return all(found)

    def _add_starred(self, found: re.Match[str]) -> str:
        """Asterisks mark a stress, but people also write *sighs*. Returns the text to keep."""
        action = known_direction(found["starred"])
        if action and action.action in (*directions.GESTURES, *directions.MOUTH_SIZES, "look"):
            self.tags[-1].append(Tag(action, self._letter, unless_heard=True))
        first = self._letter
        text = self._plain(found["starred"])
        self.tags[-1].append(Tag(Direction("stress"), first, Place(len(self.tags) - 1, self._letter)))
        is_aside = action or directions.is_caption(text) or _reads_as_action(found)
        return f"{ASIDE_MARK}{text}{ASIDE_MARK}" if is_aside and _is_whole_words(found) else text

    def _add_unclosed(self, found: re.Match[str]) -> int:
        """Takes the longest start of "[angry 0.7 Now go" that is a direction. Returns where that ends."""
        start = found.start("unclosed_tag")
        ends = [start + word.end() for word in re.finditer(r"[\w/.%]+", found["unclosed_tag"])][:2]
        end = next(
            (end for end in ends[::-1] if known_direction(found.string[start:end].lstrip("/"), True)), start
        )
        unclosed = Notice("tag-unclosed", "a tag has no closing bracket")
        self._warn(unclosed, _word_at(found.string, found.start(), end, prefer_next=True))
        if end > start:
            self._add_tag(found.string[start:end], found)
        return end

    def _add(self, direction: Direction) -> None:
        self._open[_kind(direction)][self._speaker] = len(self.tags) - 1, len(self.tags[-1])
        self.tags[-1].append(Tag(direction, self._letter))

    def _close(self, direction: Direction, word: str) -> None:
        if not (candidates := self._open[_kind(direction)]):
            name = directions.tag_of(direction._replace(amount=1.0, actor=""))[1:-1]
            self._warn(Notice("span-unopened", "[/{tag}] has no [{tag}] before it", tag=name), word)
            return
        speaker = (
            self._speaker if self._speaker in candidates else max(candidates, key=candidates.__getitem__)
        )
        number, index = opened = candidates.pop(speaker)
        until = Place(len(self.tags) - 1, self._letter)
        self.tags[number][index] = self.tags[number][index]._replace(until=until)
        self._holds.pop(opened, None)

    def _addressed(self, text: str) -> Direction | None:
        """A screenplay's (to Ben)."""
        found = _ADDRESSED.fullmatch(text)
        return Direction("look", target=found[1]) if found and found[1].casefold() in self._speakers else None

    def _warn(self, notice: Notice, word: str) -> None:
        self.warnings.append(directions.naming_word(notice, word))


def known_direction(text: str, any_target: bool = False) -> Direction | None:
    """Outside square brackets, only what is surely a direction counts: not (look at that)."""
    try:
        direction = directions.parse(text)
    except LipSyncError:
        return None
    has_own_target = direction.target not in ("", *directions.LOOKS)
    is_sure = direction.action == "look" and (any_target or text.lower().split()[0] != "look")
    return None if direction.actor or (has_own_target and not is_sure) else direction


def _kind(direction: Direction) -> tuple[str, ...]:
    """What an opening and a closing tag have in common: not the amount, as in [pout 2] and [/pout]."""
    name = re.sub(r" \d$", "", direction.target.casefold()) if direction.action == "own" else ""
    return direction.actor.casefold(), direction.action, name


def _joins_two_words(before: str, after: str) -> bool:
    """Whether a space must take the place of a tag between these two characters."""
    return bool(before.strip()) and before not in _OPENERS and after.isalnum() and not is_unspaced(after)


def _is_whole_words(found: re.Match[str]) -> bool:
    neighbours = (
        found.string[max(0, found.start() - 1) : found.start()] + found.string[found.end() : found.end() + 1]
    )
    return not any(letter.isalnum() and not is_unspaced(letter) for letter in neighbours)


def _reads_as_action(found: re.Match[str]) -> bool:
    """Whether it has a verb, as "*door slams*" has, or stands outside any sentence: "*seufzt* Na gut"."""
    before = found.string[max(0, found.start() - 9) : found.start()].rstrip(" ")
    after = found.string[found.end() : found.end() + 9].lstrip(" ")
    text, follows_word = found["starred"], before[-1:].isalnum()
    if _VERB.search(text) and (" " in text or not follows_word):
        return True
    return text[0].islower() and not follows_word and (after[:1] in ("", "\n") or after[0].isupper())


def _word_at(text: str, start: int, end: int, prefer_next: bool) -> str:
    """The word that the markup between `start` and `end` belongs to."""
    before, after = (
        re.findall(r"\w[\w'’-]{0,29}", re.sub(r"\[[^\[\]]*\]", " ", part))
        for part in (text[max(0, start - _LOOK_AROUND) : start], text[end : end + _LOOK_AROUND])
    )
    touches_next = text[end : end + 1].isalnum() and not text[max(0, start - 1) : start].strip()
    return next(iter(after[:1] + before[-1:] if prefer_next or touches_next else before[-1:] + after[:1]), "")
