"""From a transcript and a sound's scores to timed words, favoured phones and a speaker's turns."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from itertools import islice

import numpy as np

from ...dialog import Guided, Passage, passages, unused
from ...errors import LipSyncError, refusal
from ...notices import Notice, few
from ...steps import scaled
from ...track import RATE
from . import (
    corrections,
    english,
    espeak,
    language_choice,
    languages,
    matching,
    speakers,
    spoken_labels,
    tag_timing,
    timing,
)
from .matching import Match, Sound
from .script import Reader, ScriptWord

WORDS_PER_SLICE = 300
SHORT_FRAMES = 30 * RATE  # a sound up to this long is first tried as exactly its text
SLACK_S = 1.0  # how far a word may lie outside its subtitle
LEAST_COVERED, WELL_COVERED, ALL_COVERED = 0.3, 0.7, 0.9  # shares of the speech
EVIDENCE_FOR_A_PART = 1.5  # of a text that is not believed whole: some few words of any text fit by chance
CLEARLY_MORE = 0.1  # of the speech, for times to be called wrong
FAVOUR = 7.0  # below -decoding.WORST, so that a network that is certain overrules the text


class Aligner:
    """Make one before listening, so that a wrong setting is refused at once.

    A text only helps, so one that cannot be read gives a warning, unless it is needed to pick out a speaker.
    """

    def __init__(self, text: str, language: str = "", pronunciations: str = "") -> None:
        self._languages = languages.named(language) if language else []
        self._corrections = corrections.read(pronunciations)
        self._warnings: list[Notice] = []
        self._passages: list[Passage] = []
        self._unreadable: LipSyncError | None = None
        try:
            self._passages = passages.read(text, self._warnings)
        except LipSyncError as error:
            self._unreadable = error
            self._warnings.append(unused(error.notice))

    @property
    def speakers(self) -> list[str]:
        return passages.speakers(self._passages)

    def require_speaker(self, name: str) -> None:
        """Raises `LipSyncError` unless the text has this speaker."""
        if self._unreadable:
            raise LipSyncError(self._unreadable.notice.about(Notice("the-text", "the text")))
        passages.spoken_by(name, self._passages)

    def align(self, scores: np.ndarray) -> Generator[float, None, Guided]:
        """The words, directions and turns of all speakers. Favours their phones in `scores`."""
        sound, language, placed = Sound.of(scores), "", []
        script: Sequence[ScriptWord] = ()
        try:
            if self._has_words():
                language, found = yield from self._match(sound)
                self._passages, found = spoken_labels.as_speech(self._passages, found, self._warnings)
                script, placed = found.words, timing.placed_words(found, sound.speech)
                sure = found.frames[
                    ~found.doubtful[found.alignment.words[found.frames]]
                ]  # others may be wrong
                scores[sure, found.alignment.phones[sure]] += FAVOUR
                self._say_how_much(found.covered)
        except LipSyncError as error:
            self._warnings.append(unused(error.notice))
        self._warnings += spoken_labels.unchecked(self._passages, {word.passage for word in placed})
        turns = speakers.turns(placed, self._passages, sound.speech, self._warnings)
        return Guided(
            tuple(word.in_seconds() for word in placed),
            tuple(index for index, word in enumerate(placed) if word.is_doubtful),
            language,
            tuple(self._warnings),
            tag_timing.directions(self._passages, script, placed),
            turns,
        )

    def _has_words(self) -> bool:
        """A text of nothing but tags, such as "[angry]", is no mistake. An empty one is."""
        if any(passage.tags for passage in self._passages):
            return any(passage.text.strip() for passage in self._passages)
        return bool(self._passages)

    def _match(self, sound: Sound) -> Generator[float, None, tuple[str, Match]]:
        """Raises `LipSyncError` with the reason if the text is of no use."""
        if not sound.speech.any():
            raise refusal("text-no-speech", "there is no speech to match it to")
        choosing = language_choice.choose(self._passages, self._languages, self._corrections, sound)
        language, least_evidence = yield from scaled(choosing, 0, 0.1)
        words = yield from scaled(_all_words(Reader(language, self._corrections), self._passages), 0.1, 0.1)
        self._say_if_guessed(words, language)
        found = yield from scaled(self._best_match(words, sound), 0.2, 0.8)
        if not found.believed.all():
            least_evidence += EVIDENCE_FOR_A_PART
        if found.covered < LEAST_COVERED or found.evidence <= least_evidence:
            raise refusal("text-mismatch", "it does not match the audio")
        return language, found

    def _best_match(self, words: list[ScriptWord], sound: Sound) -> Generator[float, None, Match]:
        """Try what is likeliest first: that the text, and any times, are exactly right."""
        windows, first = _windows(words, self._passages), None
        if windows is not None or len(sound.scores) <= SHORT_FRAMES:
            first = yield from scaled(matching.match(words, sound, matching.EXACT_GAP, windows), 0, 0.5)
            if first.covered >= ALL_COVERED and (windows is not None or first.believed.all()):
                return first
        begun = 0.5 if first else 0
        loose = yield from scaled(matching.match(words, sound, matching.LOOSE_GAP), begun, 1 - begun)
        if first is None or windows is None:
            return first if first and first.evidence > loose.evidence else loose
        if loose.covered < max(first.covered + CLEARLY_MORE, LEAST_COVERED):
            return first
        self._passages = [passage._replace(span=None) for passage in self._passages]
        self._warnings.append(
            Notice("text-times-off", "the text's times do not match the audio, so only its words were used")
        )
        return loose

    def _say_if_guessed(self, words: Sequence[ScriptWord], language: str) -> None:
        if language == "ja":
            return
        guessed = (word.text for word in words if language != "en" or english.known_share(word.text) < 1)
        if (names := few(guessed)) and (cause := espeak.fault()):
            self._warnings.append(
                Notice(
                    "espeak-unavailable",
                    "eSpeak NG cannot be loaded ({cause}), "
                    "so these words were guessed from their letters: {words}",
                    cause=cause,
                    words=names,
                )
            )

    def _say_how_much(self, covered: float) -> None:
        if covered < WELL_COVERED:
            self._warnings.append(
                Notice(
                    "text-partly-used",
                    "the text was not used for {share:.0%} of the speech",
                    share=1 - covered,
                )
            )


def _all_words(reader: Reader, script: Sequence[Passage]) -> Generator[float, None, list[ScriptWord]]:
    words: list[ScriptWord] = []
    remaining = reader.words(script)
    while some := list(islice(remaining, WORDS_PER_SLICE)):
        words += some
        yield words[-1].passage / len(script)
    if not words:
        raise language_choice.no_words()
    return words


def _windows(words: Sequence[ScriptWord], script: Sequence[Passage]) -> np.ndarray | None:
    """The frames between which each word must lie, if the text has times."""
    if not any(passage.span for passage in script):
        return None
    spans = np.array([script[word.passage].span or (0, np.inf) for word in words], float)
    opens = np.maximum.accumulate(spans[:, 0])
    # A passage with no times ends by the time that the next one does.
    next_close = np.minimum.accumulate(spans[::-1, 1])[::-1]
    closes = np.maximum.accumulate(np.where(np.isinf(spans[:, 1]), next_close, spans[:, 1]))
    return np.column_stack([opens - SLACK_S, closes + SLACK_S]) * RATE
