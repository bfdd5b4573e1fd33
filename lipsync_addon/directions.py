"""A direction: something that the user asks a face to do, at a word or a moment of a line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

GESTURES = ("nod", "shake", "tilt", "blink", "wink", "brows", "smile", "frown", "sigh", "laugh")
EMOTIONS = ("happy", "sad", "angry", "afraid", "surprised", "disgusted", "worried", "confused", "bored")
MOODS = ("auto", "neutral", *EMOTIONS)  # scenes store a mood as its place here, so add new ones at the end
MOUTH_SIZES = ("shout", "whisper", "mumble")
LOOKS = ("away", "down", "up", "camera", "back")  # any other target of a look is a name


class Direction(NamedTuple):
    """`action` is one of the above, or else:

    - "stress", an accent on a word;
    - "look", at `target`;
    - "no blink" or "still";
    - "own", the character's shape key or pose that `target` names;
    - "omit", which drops the proposed beat of the kind `target` that starts here.
    """

    action: str
    word: int | None = None  # its index. The number of words means after the last, and None the line's start
    amount: float = 1.0
    offset: float = 0.0  # seconds after the word's start
    last_word: int | None = None  # if it is held through that word
    length: float | None = None  # if it is held for so many seconds
    target: str = ""
    actor: str = ""  # the listener who is to do it, if not the speaker

    def span(self, words: Sequence[tuple[float, float, str]]) -> tuple[float, float | None]:
        """Its start in the line's seconds, and its end if it is held."""
        start = self.offset
        if self.word is not None and words:
            start += words[self.word][0] if self.word < len(words) else words[-1][1]
        if self.last_word is not None and words:
            return start, max(start, words[min(self.last_word, len(words) - 1)][1] + self.offset)
        return start, None if self.length is None else start + self.length
