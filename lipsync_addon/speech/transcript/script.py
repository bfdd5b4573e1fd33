"""A script as people write it, to the words that may be spoken."""

from __future__ import annotations

import re
import unicodedata

from . import english, kana
from .alignment import Word

# Stage directions, subtitle times and tags. A speaker's name needs no rule: it is skipped as unheard.
UNSPOKEN = re.compile(
    r"\[[^\[\]\n]*\]|<[^<>\n]*>|\{[^{}\n]*\}|【[^【】\n]*】|^(\d+\s+)?[\d:.,]+ --> .*$", re.M
)
TOKEN = re.compile(
    r"(?P<kana>[ぁ-ゖァ-ヶー]+)"
    r"|(?P<number>\d+(?:,\d{3})*(?:st\b|nd\b|rd\b|th\b|\.\d+)?)"
    r"|(?P<latin>[a-z]{1,40}(?:'[a-z]{1,3}\b)?)",
    re.ASCII,
)
SIGNS = str.maketrans({"’": "'", "ʼ": "'", "&": " and ", "%": " percent "})
MOST_GUESSED = 0.5  # of the Latin words; with more, the text is in another language


def words_of(text: str) -> list[Word]:
    """The English and kana words of a text. Whatever else it holds is left out."""
    text = UNSPOKEN.sub(" ", unicodedata.normalize("NFKC", text)).lower().translate(SIGNS)
    text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))
    tokens = [(match.lastgroup, match[0]) for match in TOKEN.finditer(text)]
    latin = {token: english.known(token) for kind, token in tokens if kind == "latin"}
    guessed = sum(sounds is None for sounds in latin.values())
    is_english = guessed <= max(2, MOST_GUESSED * len(latin))
    is_japanese = sum(len(token) for kind, token in tokens if kind == "kana") > len(latin)

    words: list[Word | None] = []
    for kind, token in tokens:
        if kind == "kana":
            words += kana.morae(token)
        elif kind == "latin" and is_english:
            words.append(latin[token] or english.guessed(token))
        elif is_english and not is_japanese:
            words += map(english.known, english.spelt_out(token))
    return [word for word in words if word]
