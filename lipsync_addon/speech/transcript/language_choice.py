"""Choosing a text's language by trying its start on the sound's start, in each that it may be in."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from itertools import islice

from ...dialog import Passage
from ...errors import LipSyncError, refusal
from ...steps import finish
from ...track import RATE
from . import english, languages, matching
from .corrections import Corrections
from .matching import Sound
from .script import Reader

SAMPLE_CHARACTERS = 5000
TRIAL_FRAMES, TRIAL_WORDS, TRIAL_CHARACTERS = 15 * RATE, 60, 600
LEAD_IN = 20  # frames before the first speech
# With many languages to try, one may fit by chance. So each must bring more evidence: some when the text
# leaves a choice, and more for each clue in the text that points elsewhere.
UNSURE, PER_CLUE = 0.2, 0.5
CONVINCING = 1.5  # evidence for English, after which no other language is tried
MOSTLY_KNOWN = 0.8  # of the words, for a text to look English


def choose(
    passages: Sequence[Passage], given: list[str], corrections: Corrections, sound: Sound
) -> Generator[float, None, tuple[str, float]]:
    """The language, among those `given` if any are, and the evidence that the text then needs."""
    sample = " ".join(passage.text for passage in _start(passages, SAMPLE_CHARACTERS))
    handicaps = dict.fromkeys(given, 0.0) or _handicaps(sample)
    if not handicaps:
        raise no_words()
    best, lead = next(iter(handicaps)), 0.0
    if len(handicaps) == 1:
        return best, 0.0

    first_frame = max(0, int(sound.speech.argmax()) - LEAD_IN)
    trial = Sound.of(sound.scores[first_frame : first_frame + TRIAL_FRAMES])
    start = _start(passages, TRIAL_CHARACTERS)
    for done, (language, handicap) in enumerate(handicaps.items()):
        if words := list(islice(Reader(language, corrections).words(start), TRIAL_WORDS)):
            found = finish(matching.match(words, trial, matching.EXACT_GAP))
            if found.evidence - handicap > lead:
                best, lead = language, found.evidence - handicap
        if language == "en" and handicap == 0 and lead > CONVINCING:
            break
        yield done / len(handicaps)
    return best, handicaps[best]


def no_words() -> LipSyncError:
    return refusal("text-no-words", "it has no words in a language that can be read")


def _handicaps(sample: str) -> dict[str, float]:
    behind = languages.candidates(sample)
    handicaps = {
        language: PER_CLUE * clues + (UNSURE if len(behind) > 1 else 0) for language, clues in behind.items()
    }
    if "en" not in behind:
        return handicaps
    if english.known_share(sample) >= MOSTLY_KNOWN and behind["en"] <= 1:
        others = {
            language: handicap + PER_CLUE for language, handicap in handicaps.items() if language != "en"
        }
        return {"en": 0.0} | others
    handicaps["en"] += PER_CLUE
    return dict(sorted(handicaps.items(), key=lambda pair: pair[1]))


def _start(passages: Sequence[Passage], characters: int) -> list[Passage]:
    start = []
    for passage in passages:
        start.append(passage._replace(text=passage.text.strip()[:characters]))
        if (characters := characters - len(start[-1].text)) <= 0:
            break
    return start
