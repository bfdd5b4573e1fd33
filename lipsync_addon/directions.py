"""A direction: something that the user asks a face to do, at a word or a moment of a line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .errors import LipSyncError, refusal
from .notices import Notice

GESTURES = ("nod", "shake", "tilt", "blink", "wink", "brows", "smile", "frown", "sigh", "laugh")
EMOTIONS = ("happy", "sad", "angry", "afraid", "surprised", "disgusted", "worried", "confused", "bored")
MOODS = ("auto", "neutral", *EMOTIONS)  # scenes store a mood as its place here, so add new ones at the end
MOUTH_SIZES = ("shout", "whisper", "mumble")
LOOKS = ("away", "down", "up", "camera", "back")  # any other target of a look is a name
HOLDS = ("no blink", "still")  # these mean something only for a span
ACTIONS = (*GESTURES, *MOODS[1:], *MOUTH_SIZES, *HOLDS, "stress")  # those that take no target
MOST_AMOUNT = 2.0  # 1 is the usual amount

Words = Sequence[tuple[float, float, str]]  # each one's start, end and text

# Each tag, and how screenplays and voice generators write it.
_OTHER_FORMS = {
    "nod": "nods, nod head, nods head, nodding, nodded, agrees, うなずく, 頷く",
    "shake": "shakes, shake head, shakes head, shaking head, head shake, headshake, 首を振る",
    "tilt": "tilts, tilt head, tilts head, tilting head, head tilt, curious, curiously, 首をかしげる",
    "blink": "blinks, blinking, まばたき",
    "wink": "winks, winking, ウインク",
    "brows": "brow, eyebrows, raises brows, raises eyebrows, raises an eyebrow, raising eyebrows",
    "smile": "smiles, smiling, grin, grins, grinning, beams, beaming, 笑顔, 微笑む",
    "smile 0.5": "smirk, smirks, smirking, mischievously, wryly",
    "frown": "frowns, frowning, scowl, scowls, scowling",
    "sigh": "sighs, sighing, exhales, ため息",
    "laugh": "laughs, laughing, laughter, starts laughing, 笑, 笑い, 笑う",
    "laugh 0.6": "chuckle, chuckles, chuckling, giggle, giggles, giggling, snickers",
    "laugh 1.4": "laughs harder, bursts out laughing",
    "happy": "happily, cheerful, cheerfully, glad, joyful, joyfully, delighted, 喜び, 嬉しそうに",
    "happy 1.3": "excited, excitedly, enthusiastic, enthusiastically, thrilled",
    "happy 0.5": "warmly, friendly, amused, playful, playfully, relieved",
    "sad": "sadly, unhappy, sorrowful, gloomy, depressed, 悲しみ, 悲しそうに",
    "sad 1.3": "cries, crying, sobs, sobbing, tearful, tearfully, in tears, 泣",
    "sad 0.6": "disappointed, wistful, wistfully",
    "angry": "angrily, anger, mad, 怒, 怒り, 怒って",
    "angry 1.4": "furious, furiously, enraged, outraged",
    "angry 0.5": "annoyed, irritated, irritably, frustrated, stern, sternly",
    "afraid": "scared, frightened, fearful, fearfully, fear, 怯えて",
    "afraid 1.4": "terrified, panicked, panicking, horrified",
    "surprised": "surprise, amazed, astonished, startled, gasp, gasps, gasping, 驚き, 驚いて",
    "surprised 1.4": "shocked, stunned",
    "disgusted": "disgust, revolted, scornful, scornfully",
    "worried": "worriedly, nervous, nervously, anxious, anxiously, concerned, uneasy, 心配そうに",
    "confused": "puzzled, baffled, bewildered, unsure, 困惑",
    "bored": "tired, weary, wearily, sleepy, 退屈そうに",
    "neutral": "calm, calmly, flatly, deadpan",
    "shout": "shouts, shouting, yell, yells, yelling, scream, screams, screaming, loudly, 叫ぶ",
    "whisper": "whispers, whispering, whispered, softly, quietly, 小声, 小声で, ささやく",
    "mumble": "mumbles, mumbling, mutter, mutters, muttering, under breath, つぶやく",
    "no blink": "noblink, no blinks, no blinking",
    "stress": "emphasis, emphasized, emphatically",
}
ALIASES = {form: tag for tag, forms in _OTHER_FORMS.items() for form in forms.split(", ")}
_DEGREES = dict.fromkeys(("slightly", "slight", "a little", "a bit", "softly", "quietly", "gently"), 0.5)
_DEGREES |= dict.fromkeys(("very", "deeply", "heavily", "loudly", "broadly", "firmly"), 1.4)
_WITH_DEGREE = re.compile(r"({0}) (.+)|(.+) ({0})".format("|".join(_DEGREES)))
_FILLER = re.compile(r"\b(?:his|her|their|the) ")  # "shakes her head"
_LOOK = re.compile(
    r"(?i)(?:look(?:s|ing)?|glanc(?:es?|ing))(?: (?:(?:at|to|into|towards?) )?(?P<target>.+))?"
)
_ACTOR = re.compile(r"(?P<actor>[^:：]+?) ?[:：] ?(?P<rest>.+)")
_AMOUNT = re.compile(r"(?i)(?P<name>.+?)[ :=]+(?P<amount>[-+−]?[.,]?\d\S*|[-+]?(?:nan|inf))")
# What captions and transcripts note in brackets. It asks nothing of a face, so no notice lists it.
_CAPTION = re.compile(
    r"(?i)[\W\d]*|.*\b(?:music|applause|silence|pauses?|beat|noise|inaudible|unintelligible|crosstalk"
    r"|blank.audio|coughs?|coughing|throat|breath|breathes|inhales|singing|sic|音楽|拍手)\b.*"
)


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

    def span(self, words: Words) -> tuple[float, float | None]:
        """Its start in the line's seconds, and its end if it is held."""
        start = self.offset
        if self.word is not None and words:
            start += words[self.word][0] if self.word < len(words) else words[-1][1]
        if self.last_word is not None and words:
            return start, max(start, words[min(self.last_word, len(words) - 1)][1] + self.offset)
        return start, None if self.length is None else start + self.length


def parse(tag: str) -> Direction:
    """One tag, such as "[angry 0.7]", "look Ben" or "Ben: nod". Raises `LipSyncError` for a bad one."""
    direction, fault = parse_leniently(tag)
    if fault:
        raise LipSyncError(fault)
    return direction


def parse_leniently(tag: str) -> tuple[Direction, Notice | None]:
    """As `parse`, but a bad amount is taken as 1, and comes back as a notice."""
    text, actor = " ".join(tag.split()), ""
    if text[:1] + text[-1:] in ("[]", "()"):
        text = text[1:-1].strip()
    named = _ACTOR.fullmatch(text)
    if named and not (_known(named["actor"]) or named["rest"][0].isdecimal()):  # not [angry: 0.7] or [0:02]
        text, actor = named["rest"], named["actor"]
    name, written_amount = _without_amount(text)
    direction = _known(name) or _look(name) or Direction("own", target=name)
    if (
        not name
        or re.search(r"^/|[\[\]]", name + actor)
        or (direction.action, direction.target) == ("look", "")
    ):
        raise refusal(
            "tag-invalid",
            "[{tag}] is not a direction. Write one such as [nod], [angry 0.7] or [look away]",
            tag=text,
        )
    direction = direction._replace(actor=actor)
    if not written_amount:
        return direction, None
    if (amount := _amount(written_amount)) is not None:
        return direction._replace(amount=amount), None
    return direction._replace(amount=1.0), Notice(
        "tag-amount", "the amount in [{tag}] must be a number from 0 to {most:g}", tag=text, most=MOST_AMOUNT
    )


def tag_of(direction: Direction) -> str:
    """The tag that `parse` reads as this direction, but for its place."""
    name = direction.target if direction.action == "own" else f"{direction.action} {direction.target}".strip()
    if direction.amount != 1 or _without_amount(name)[1]:
        amount = round(float(direction.amount), 3)
        name += f" {amount:g}" if direction.action in ACTIONS else f" {amount}"
    return f"[{direction.actor}: {name}]" if direction.actor else f"[{name}]"


def among(direction: Direction, names: Iterable[str]) -> Direction | None:
    """The direction with its target spelt as one of a character's shape keys or poses, if it is one.

    Only the names tell the shape key [Key 2] from [pout 2], which has an amount.
    """
    spelt = list(names)
    found = {name.casefold(): name for name in reversed(spelt)} | {name: name for name in spelt}
    readings: list[tuple[str, float | None]] = [(direction.target, direction.amount)]
    if numbered := _AMOUNT.fullmatch(direction.target):
        readings.append((numbered["name"], _amount(numbered["amount"])))
    for target, amount in readings:
        if amount is not None and (name := found.get(target) or found.get(target.casefold())):
            return direction._replace(target=name, amount=amount)
    return None


def unknown_tags(tags: Iterable[tuple[Direction, Words]]) -> Notice | None:
    """The one notice for "own" directions that the character does not have, each with its line's words."""
    places: dict[str, str] = {}
    for direction, words in tags:
        if direction.action == "own" and not is_caption(direction.target):
            places.setdefault(direction.target[:40], _word_of(direction, words))
    if not places:
        return None
    unknown = [f'[{name}] "{word}"' if word else f"[{name}]" for name, word in places.items()]
    return Notice(
        "tags-unknown",
        "these tags are no direction, shape key or pose, and were left out: {tags}",
        tags=", ".join(unknown[:10]) + (f" (+{len(unknown) - 10})" if len(unknown) > 10 else ""),
    )


def needing_the_face(given: Iterable[Direction]) -> Notice | None:
    """The notice for a character whose face is off, if these ask for more than a size of its mouth."""
    asked = (each for each in given if each.action not in (*MOUTH_SIZES, "stress", "own", "omit", "neutral"))
    if not (first := next(asked, None)):
        return None
    return Notice(
        "tags-need-face",
        "directions such as {tag} do nothing while the face is off. Tick Act with the Whole Face, or give "
        "--face",
        tag=tag_of(first),
    )


def is_caption(name: str) -> bool:
    return _CAPTION.fullmatch(name) is not None


def at_word(notice: Notice, direction: Direction, words: Words) -> Notice:
    """A warning about a direction, headed by the word that it is on."""
    return naming_word(notice, _word_of(direction, words))


def naming_word(notice: Notice, word: str) -> Notice:
    return notice.about(Notice("place-word", 'at the word "{word}"', word=word)) if word else notice


def _word_of(direction: Direction, words: Words) -> str:
    return "" if direction.word is None or not words else words[min(direction.word, len(words) - 1)][2]


def _known(name: str) -> Direction | None:
    """An action that takes no target, in any of its forms."""
    name = _FILLER.sub("", re.sub("[-_]", " ", name.casefold()).strip(".! "))
    if name in ACTIONS:
        return Direction(name)
    if name in ALIASES:
        return parse(ALIASES[name])
    if found := _WITH_DEGREE.fullmatch(name):
        degree, rest = found[1] or found[4], found[2] or found[3]
        if direction := _known(rest):
            return direction._replace(amount=min(round(direction.amount * _DEGREES[degree], 2), MOST_AMOUNT))
    return None


def _look(name: str) -> Direction | None:
    if not (found := _LOOK.fullmatch(name)):
        return None
    target = found["target"] or ""
    plain = _FILLER.sub("", target.casefold())
    return Direction("look", target=plain if plain in LOOKS else target)


def _without_amount(text: str) -> tuple[str, str]:
    """A whole number after a name is part of it, as in [look Speaker 2] and [Key 1]."""
    if not (found := _AMOUNT.fullmatch(text)):
        return text, ""
    name, amount = found.groups()
    look = _look(name)
    is_ours = _known(name) or (look and look.target in LOOKS)
    return (name, amount) if is_ours or not amount.isalnum() else (text, "")


def _amount(text: str) -> float | None:
    if not re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)%?", text):
        return None
    amount = float(text.rstrip("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    return amount if amount <= MOST_AMOUNT else None
