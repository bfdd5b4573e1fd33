"""Edits find their words in a new recording, or under a corrected text."""

import numpy as np
import pytest

from lipsync_addon.analysis import Analysis, Cue, Phone, Word
from lipsync_addon.dialog.retiming import WordMatch, WordStart, edited
from lipsync_addon.directions import Direction
from lipsync_addon.edited_cues import VisemeCue


def recording(text, start, pace):
    words = tuple(Word(start + n * pace, start + (n + 1) * pace, word) for n, word in enumerate(text.split()))
    loudness = np.random.default_rng(round(pace * 100)).uniform(-60, -20, 900)
    return Analysis("sound", 9, {"loudness": loudness}, words=words)


OLD = recording("We never sold the bukes today", 1, 0.5)
NEW = recording("Well, we NEVER sold books, today.", 2, 1)


def test_edits_follow_their_words():
    match = WordMatch.between(OLD, NEW)
    assert [match.word(index) for index in range(6)] == [1, 2, 3, None, None, 5]
    assert [match.moment(time) for time in (0.5, 1.75, 4.5)] == [2.5, 4.5, 8.5]
    assert match.cues([Cue(1, 1.25, "A"), VisemeCue(2, 2.5, "G", "FF", 2)]) == [
        Cue(3, 3.5, "A"),
        VisemeCue(5, 6, "G", "FF", 2),
    ]
    retimed = edited(NEW, match.word_starts([WordStart("never", 1.5, 1.6), WordStart("the", 2.5, 2.4)]))
    assert [word.start for word in retimed.words] == [2, 3, 4.1, 5, 6, 7]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (Direction("smile", 1, offset=0.1, last_word=5), Direction("smile", 2, offset=0.1, last_word=5)),
        (Direction("nod", 4), Direction("nod", 4)),
        (Direction("nod", 6), Direction("nod", 6)),
        (Direction("sad"), Direction("sad")),
        (Direction("still", offset=1.5, length=0.5), Direction("still", offset=4, length=1)),
    ],
)
def test_a_direction_is_never_lost(old, new):
    assert WordMatch.between(OLD, NEW).directions([old]) == [new]


def test_a_corrected_text_moves_no_moment():
    corrected = recording("We never sold the books today", 1.05, 0.5)
    match = WordMatch.between(OLD, corrected)
    assert (match.word(4), match.moment(3.2)) == (4, 3.2)
    assert match.word_starts([WordStart("bukes", 3, 3.1)]) == [WordStart("books", 3.05, 3.1)]


def test_without_words_the_phones_are_matched():
    old, new = (
        Analysis(
            "sound", 9, phones=tuple(Phone(n * pace, (n + 1) * pace, name) for n, name in enumerate(names))
        )
        for names, pace in ((["sil", "m", "aa", "p"], 0.1), (["sil", "hh", "m", "ah", "p"], 0.2))
    )
    assert WordMatch.between(old, new).cues([Cue(0.3, 0.4, "A")]) == [Cue(0.8, 1, "A")]
