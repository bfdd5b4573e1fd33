"""What words and punctuation tell a face: where a line asks, exclaims, denies, agrees or hesitates."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...analysis import Word

SENTENCE_ENDS = ("statement", "question", "exclamation")

_CLOSERS = r"""[\s"'”’»«)\]」』）]*$"""
_PUNCTUATION = {
    "question": re.compile(rf"[?？؟][!！]*{_CLOSERS}"),
    "exclamation": re.compile(rf"[!！]{_CLOSERS}"),
    "hesitation": re.compile(rf"(\.\.\.|…){_CLOSERS}"),
    "statement": re.compile(rf"[.。।]{_CLOSERS}"),
}
# Whole words of English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, Russian, Japanese,
# Chinese and Korean. One that is common with another sense in another of these is left out.
_WORDS = {
    "denial": re.compile(
        r"no|nope|nah|not|never|nothing|nobody|none|nowhere|neither|cannot|\w+n't"
        r"|nein|nicht|nichts|nie|niemals|niemand|kein(e[mnrs]?)?|non|pas|jamais|rien|nunca|jamás|nada|nadie"
        r"|niente|nessuno|não|ninguém|nee|niet|nooit|nigdy|нет|не|никогда|ничего"
        r"|いいえ|いや|ううん|だめ|違う|\w*(ない|ません|なかった)|[不没沒]\w?|아니\w*"
    ),
    "assent": re.compile(
        r"yes|yeah|yep|okay|ok|exactly|absolutely|indeed|certainly|jawohl|genau|oui|d'accord|sí|sì|claro|sim"
        r"|да|はい|うん|ええ|对|是的|네"
    ),
    "hesitation": re.compile(
        r"u+[hm]+|erm|h+m+|maybe|perhaps|ähm?|vielleicht|euh|peut-être|quizás|えっと|あのー"
    ),
}
_AROUND_A_WORD = re.compile(r"^\W+|\W+$")


class Mark(NamedTuple):
    kind: str  # a key of one of the tables above
    start: float  # of its word
    end: float
    alone: bool  # whether the word is a clause by itself, as in "No, thank you"


def marks_of(words: Sequence[Word]) -> Iterator[Mark]:
    opens_a_clause = True
    for word in words:
        bare = _AROUND_A_WORD.sub("", word.text.casefold().replace("’", "'"))
        ends_a_clause = not word.text[-1:].isalnum()
        for kind, pattern in _WORDS.items():
            if pattern.fullmatch(bare):
                yield Mark(kind, word.start, word.end, opens_a_clause and ends_a_clause)
        if ending := next((kind for kind, pattern in _PUNCTUATION.items() if pattern.search(word.text)), ""):
            yield Mark(ending, word.start, word.end, opens_a_clause)
        opens_a_clause = ends_a_clause
