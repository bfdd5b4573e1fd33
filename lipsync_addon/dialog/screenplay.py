"""What a screenplay holds besides speech: scene headings, transitions and action."""

from __future__ import annotations

import re

_TERM = re.compile(
    r"(?m)^[ \t]{0,80}(?:\d{1,4}[A-Z]?\.? {1,20})?"
    r"(?:(?:INT|EXT|I/E)[./ ][^a-z\n]*|FADE (?:IN|OUT)[.:]?"
    r"|(?:[A-Z]+ )?(?:CUT|DISSOLVE|FADE) TO[A-Z :.]*)[ \t]*$"
)
# A name in capitals on a line of its own. Fountain marks any other with @.
_CHARACTER = re.compile(r"(?m)^[ \t]{0,80}+(?:@.{1,60}|[^\Wa-z][^a-z(:\n]{0,60}(?:\(.{0,80})?)$")
_LABEL = re.compile(r"[^:\n]{1,80}:")


def with_action_aside(text: str) -> str:
    """Headings and transitions go. Action is put in parentheses, so that it counts only if it is heard.

    Left as it is, it would be the previous speaker's, and its words could take the place of spoken ones.
    """
    text, terms = _TERM.subn("", text)
    if not (terms and _CHARACTER.search(text)):
        return text
    paragraphs, awaits_speech = [], False
    for paragraph in filter(None, map(str.strip, re.split(r"\n[ \t]{0,80}\n", text))):
        is_dialogue = bool(_CHARACTER.match(paragraph) or _LABEL.match(paragraph))
        paragraphs.append(paragraph if is_dialogue or awaits_speech else _aside(paragraph))
        # Some leave an empty line below the name, and below a parenthetical.
        is_parenthetical = paragraph.startswith("(") and paragraph.endswith(")")
        awaits_speech = bool(_CHARACTER.fullmatch(paragraph)) or (awaits_speech and is_parenthetical)
    return "\n\n".join(paragraphs)


def _aside(paragraph: str) -> str:
    return "\n".join(
        f"({re.sub('[()]', ' ', line).strip()})" for line in paragraph.split("\n") if line.strip()
    )
