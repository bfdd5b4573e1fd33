"""From a recording to its words: chunks of speech are decoded, and tried again in pieces if they fail."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Generator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...analysis import AnalysisSettings, Word
from ...dialog import Passage
from ...errors import LipSyncError, refusal
from ...steps import scaled
from ...track import RATE
from .. import editable_text, inference
from ..inference import Evidence
from ..recording import Recording
from ..spectrum import encoder_bank, log_powers
from ..transcript import Aligner
from ..transcript import languages as pronounced_languages
from . import chunking, languages, model_files
from .chunking import Chunk
from .model import Whisper
from .model_files import ModelFiles
from .search import Hypothesis, Search, Window

WINDOWS_AT_ONCE = 4  # each takes 30 MB with whisper-tiny
READING_SHARE = 0.03
LONG_FRAMES = 300 * RATE  # after longer audio the model's memory is needed more than its loading time
SHORTEST_HALVED = 6 * RATE
# Bytes of text for each second of speech, below which Whisper has stopped early. Slow speech has 10.
LEAST_BYTES_PER_S = 4
DOUBTFUL = 0.3  # a word with a token less probable than this
NO_SPEECH, UNLIKELY = 0.6, -1.0  # Whisper's own limits, on its probability and on the mean log probability

_SENTENCE_END = re.compile(r"(?<=\w{3}[.?!]) +|(?<=[。？！])(?=.)")


class Transcription(NamedTuple):
    language: str  # Whisper's code, or "" if nothing is said
    passages: tuple[Passage, ...]  # one for each chunk, with a sentence on each line
    doubts: tuple[Word, ...]  # each doubtful word, with the times of its chunk

    @property
    def nbytes(self) -> int:
        return sum(len(passage.text) for passage in self.passages)


class Transcriber(NamedTuple):
    """Also the key of its results in the cache."""

    files: ModelFiles
    language: str

    @classmethod
    def named(cls, wanted: str, language: str) -> Transcriber:
        """Raises `LipSyncError` if the model is missing or damaged, or lacks the language."""
        if language and not languages.named(language):
            raise refusal(
                "language-not-transcribed",
                "{language} is not the code of a language that can be transcribed, such as en, es or ja",
                language=language,
            )
        files = model_files.required(wanted)
        if not files.sha256:  # there is no other way to check a model of the user's own
            loaded(files)
        return cls(files, languages.named(language) or "")

    def settings(
        self, recording: Recording, evidence: Evidence, given: AnalysisSettings
    ) -> Generator[float, None, AnalysisSettings]:
        """The `given` ones, with what is said as their transcript. That is None if nothing is."""
        language, passages, doubts = yield from recording.once(
            (self, evidence.quality), lambda: self._transcribed(recording, evidence)
        )
        text = None
        if passages:  # times keep the aligner on track through a long recording
            text = editable_text.written(passages) if len(passages) > 1 else passages[0].text
        return given._replace(
            transcript=text,
            language=_pronounced(given.language or language),
            doubts=doubts,
            transcribe=False,
            transcriber="",
        )

    def _transcribed(self, recording: Recording, evidence: Evidence) -> Generator[float, None, Transcription]:
        if not (chunks := chunking.chunks(evidence.speech)):
            return Transcription("", (), ())
        reading = recording.read(encoder_bank, lambda powers: (log_powers(powers).astype(np.float16),))
        (bands,) = (yield from scaled(reading, 0, READING_SHARE)).arrays
        model = loaded(self.files)
        if len(bands) > LONG_FRAMES:
            loaded.cache_clear()
        inference.use_cores_for(len(bands))
        search = Search(model, self.language)
        decoding = _decoded(model, search, bands, evidence, chunks)
        passages, doubts = [], []
        for chunk, hypothesis in (yield from scaled(decoding, READING_SHARE, 1 - READING_SHARE)):
            span = (chunk.first / RATE, chunk.stop / RATE)
            text = model.vocabulary.text(hypothesis.tokens).strip()
            passages.append(Passage(_SENTENCE_END.sub("\n", text), span=span))
            doubts += [Word(*span, word) for word in _doubtful_words(model, hypothesis)]
        return Transcription(search.language if passages else "", tuple(passages), tuple(doubts))


@lru_cache(maxsize=1)
def loaded(files: ModelFiles) -> Whisper:
    return Whisper(files)


def _pronounced(language: str) -> str:
    """Where eSpeak NG lacks a language, the aligner picks one of the same alphabet that fits the audio."""
    try:
        pronounced_languages.named(language)
    except LipSyncError:
        return ""
    return language


def _decoded(
    model: Whisper, search: Search, bands: np.ndarray, evidence: Evidence, chunks: list[Chunk]
) -> Generator[float, None, list[tuple[Chunk, Hypothesis]]]:
    """Those that have words, in the order of time. A window that finishes gives its place to the next."""
    waiting, running, finished = deque(chunks), dict[Window, Chunk](), []
    speech, uncut = evidence.speech, set(chunks)
    total, done = sum(stop - first for first, stop in chunks), 0.0
    while waiting or running:
        while waiting and len(running) < WINDOWS_AT_ONCE:
            chunk = waiting.popleft()
            memories = yield from scaled(model.memories(bands[chunk.first : chunk.stop]), done / total, 0)
            running[Window(memories)] = chunk
        search.step(list(running))
        for window, result in [(each, each.result) for each in running if each.result]:
            chunk, window.memories = running.pop(window), []
            text = model.vocabulary.text(result.tokens)
            aligning = _aligned(text, search.language, evidence.scores[slice(*chunk)])
            words = yield from scaled(aligning, done / total, 0)
            if _has_failed(window, text, speech[slice(*chunk)]):
                pieces = chunking.halves(chunk, speech)
            else:  # Whisper often passes over a sentence, above all where the voice changes
                pieces = chunking.around_omission(chunk, speech, words) if chunk in uncut else []
            waiting.extendleft(pieces)
            uncut.discard(chunk)
            if not pieces:
                done += chunk.stop - chunk.first
                if _is_believed(window, result, words) and any(map(str.isalnum, text)):
                    finished.append((chunk, result))
        yield done / total
    return sorted(finished)


def _aligned(text: str, language: str, scores: np.ndarray) -> Generator[float, None, Sequence[Word]]:
    """The words that the phonemes bear out."""
    return (yield from Aligner(text, _pronounced(language)).align(scores.copy())).words


def _has_failed(window: Window, text: str, speech: np.ndarray) -> bool:
    stopped_early = len(text.encode()) < LEAST_BYTES_PER_S * speech.sum() / RATE
    return len(speech) >= SHORTEST_HALVED and (window.ran_away or stopped_early)


def _is_believed(window: Window, result: Hypothesis, words: Sequence[Word]) -> bool:
    """By any two of: Whisper hears speech, it is sure of the text, and the phonemes agree."""
    return (window.no_speech < NO_SPEECH) + (result.mean_log_probability > UNLIKELY) + bool(words) >= 2


def _doubtful_words(model: Whisper, hypothesis: Hypothesis) -> list[str]:
    """Doubt about punctuation does not count. Where no spaces part the words, none is marked."""
    pieces = [model.vocabulary.pieces[token] for token in hypothesis.tokens]
    starts = [index for index, piece in enumerate(pieces) if index == 0 or piece.startswith(b" ")]
    return [
        model.vocabulary.text(hypothesis.tokens[first:stop]).strip()
        for first, stop in zip(starts, [*starts[1:], len(pieces)], strict=True)
        if any(
            hypothesis.probabilities[at] < DOUBTFUL and pieces[at].strip(b" .,?!'-")
            for at in range(first, stop)
        )
    ]
