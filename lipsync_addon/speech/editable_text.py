"""What the transcriber wrote, as WebVTT that users can edit, and the speakers' names in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..analysis import Turn, Word
from ..dialog import Passage
from ..dialog.subtitles import timing_line, voice_tag
from ..dialog.turns import speaker_finder

_TIME = r"(\d+):(\d\d):(\d\d\.\d{3})"
_CUE_HEAD = re.compile(rf"(?m)^(?P<times>{_TIME} --> {_TIME}.*\n)(?:<v [^>\n]*>)?")


def written(passages: Iterable[Passage]) -> str:
    """A cue for each passage that has times."""
    cues = (f"{timing_line(*span)}\n{text}\n" for text, _, span, *_ in passages if span)
    return "\n".join(["WEBVTT\n", *cues])


def cut_at_turns(text: str, words: Sequence[Word], turns: Sequence[Turn]) -> str:
    """A cue for each line and each turn. `words` are the text's own; whatever lies between them stays."""
    body = re.sub(r"\n\s*\n", "\n", _CUE_HEAD.sub("", text.removeprefix("WEBVTT")))
    turn_at = speaker_finder([turn._replace(speaker=str(index)) for index, turn in enumerate(turns)])
    passages = []
    cuts: list[tuple[int, int]] = []  # the place in the body, and the word's index
    searched = 0
    for index, word in enumerate(words):
        if (place := body.find(word.text, searched)) < 0:
            continue
        if not cuts:
            cuts.append((0, index))
        elif (line_break := body.rfind("\n", searched, place)) >= 0:
            cuts.append((line_break, index))
        elif turn_at(word.start) != turn_at(words[cuts[-1][1]].start):
            cuts.append((place, index))
        searched = place + len(word.text)
    for (place, first), (end, stop) in pairwise([*cuts, (len(body), len(words))]):
        passages.append(Passage(body[place:end].strip(), span=(words[first].start, words[stop - 1].end)))
    return with_names(written(passages), turns) if passages else text


def with_names(text: str, turns: Sequence[Turn]) -> str:
    """Each cue gets the name of whoever speaks at its start."""
    speaker_at = speaker_finder(turns)

    def named(head: re.Match[str]) -> str:
        hours, minutes, seconds = map(float, head.group(2, 3, 4))
        return head["times"] + voice_tag(speaker_at(3600 * hours + 60 * minutes + seconds))

    return _CUE_HEAD.sub(named, text)
