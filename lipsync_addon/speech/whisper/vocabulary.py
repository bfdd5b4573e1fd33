"""Whisper's tokens: pieces of UTF-8, and after them the special ones."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

import numpy as np

END, START, FIRST_LANGUAGE = 50_257, 50_258, 50_259
TRANSCRIBE, NO_SPEECH, NO_TIMESTAMPS = 50_359, 50_362, 50_363
SIZE = 51_865

# Whisper learnt from subtitles, whose "[Music]" and "♪" nobody says. Some would be read as our own tags.
_UNSPOKEN = re.compile(rb'[][(){}<>*#_=|\\^~`@":\n]|--|\xe2\x99|\xe3\x80[\x8c-\x91]')


class Vocabulary:
    def __init__(self, text: bytes) -> None:
        """From the hub's vocab.json. Raises `ValueError` or `LookupError` if it is something else."""
        spellings = {token: spelling for spelling, token in json.loads(text).items()}
        letters = _bytes_by_letter()
        self.pieces = [spellings[token].translate(letters).encode("latin-1") for token in range(END)]
        self.unspoken = np.flatnonzero([bool(_UNSPOKEN.search(piece)) for piece in self.pieces])

    def text(self, tokens: Iterable[int]) -> str:
        return b"".join(self.pieces[token] for token in tokens).decode(errors="ignore")


def _bytes_by_letter() -> dict[int, int]:
    """The file spells a printable byte as itself, and the others as the letters from U+0100 on."""
    unprintable = (*range(0x21), *range(0x7F, 0xA1), 0xAD)
    return {0x100 + index: byte for index, byte in enumerate(unprintable)}
