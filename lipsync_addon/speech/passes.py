"""The passes that make an `Analysis` of a recording's `Evidence`.

In order: transcribe, align, assign speakers, choose one of them, and decode. Most runs need only the last,
so the modules of the others are imported when they are asked for.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import numpy as np

from ..analysis import Analysis, AnalysisSettings
from ..dialog import Guided, no_speakers
from ..errors import LipSyncError
from ..notices import Notice
from . import acoustic_models, decoding, inference
from .inference import Evidence
from .recording import Recording
from .stages import Stages
from .version import ANALYSER_VERSION

if TYPE_CHECKING:
    from .transcript import Aligner
    from .whisper.transcription import Transcriber

# The time of each, for the progress.
INFERRING, TRANSCRIBING, ALIGNING, ASSIGNING, DECODING = 30, 90, 3, 15, 1


def check(settings: AnalysisSettings) -> None:
    """Raises `LipSyncError` if a model that the settings need is missing or damaged."""
    acoustic_models.of_quality(settings.quality).load()
    _transcriber(settings)
    _check_speakers(settings)


def analysis(recording: Recording, settings: AnalysisSettings) -> Generator[float, None, Analysis]:
    """Raises `LipSyncError`. A wrong setting or a missing model is refused before any model runs."""
    model, transcriber = acoustic_models.of_quality(settings.quality), _transcriber(settings)
    _check_speakers(settings)
    aligner = _aligner(settings)
    stages = Stages(
        INFERRING
        + TRANSCRIBING * bool(transcriber)
        + ALIGNING
        + ASSIGNING * bool(settings.speakers)
        + DECODING
    )
    evidence = yield from stages.next(inference.evidence(recording, model), INFERRING)
    if transcriber:
        settings = yield from stages.next(transcriber.settings(recording, evidence, settings), TRANSCRIBING)
        aligner = _aligner(settings)
    signals = {name: signal.copy() for name, signal in evidence.signals.items()}
    scores = evidence.scores.copy() if aligner or settings.speaker else evidence.scores
    guided = Guided(warnings=(no_words(),) if transcriber and evidence.speech.any() else ())
    if aligner:
        guided = _with_doubts((yield from stages.next(aligner.align(scores), ALIGNING)), settings)
    if _has_voices(settings):
        guided = yield from stages.next(
            _with_turns(guided, recording, evidence, settings), ASSIGNING * bool(settings.speakers)
        )
    if settings.speaker:
        guided = _only_the_speaker(settings.speaker, guided, evidence, scores, signals["loudness"])
    phones = yield from stages.last(decoding.decoded(scores, evidence.duration))
    return Analysis(
        "sound",
        evidence.duration,
        signals,
        phones,
        sound_file=recording.path.name,
        confidence=evidence.confidence,
        analyser_version=ANALYSER_VERSION,
        quality=evidence.quality,
        **guided._replace(warnings=evidence.warnings + guided.warnings)._asdict(),
    )


def transcribed(recording: Recording, settings: AnalysisSettings) -> Generator[float, None, AnalysisSettings]:
    """The settings with the words that `analysis` would write down as their transcript."""
    if not (transcriber := _transcriber(settings)):
        return settings
    model, stages = acoustic_models.of_quality(settings.quality), Stages(INFERRING + TRANSCRIBING)
    evidence = yield from stages.next(inference.evidence(recording, model), INFERRING)
    return (yield from stages.last(transcriber.settings(recording, evidence, settings)))


def no_words() -> Notice:
    return Notice("no-words-heard", "no words were recognised")


def _transcriber(settings: AnalysisSettings) -> Transcriber | None:
    if not settings.transcribe or (settings.transcript or "").strip():
        return None
    from .whisper.transcription import Transcriber

    return Transcriber.named(settings.transcriber, settings.language)


def _aligner(settings: AnalysisSettings) -> Aligner | None:
    picks_by_name = settings.speaker and not _has_voices(settings)
    if settings.transcript is None:
        if picks_by_name:
            raise no_speakers(settings.speaker)
        return None
    from .transcript import Aligner

    aligner = Aligner(settings.transcript, settings.language, settings.pronunciations)
    if picks_by_name:
        aligner.require_speaker(settings.speaker)
    return aligner


def _with_doubts(guided: Guided, settings: AnalysisSettings) -> Guided:
    """A word that the transcriber doubted is marked until it is edited."""
    spans: dict[str, list[tuple[float, float]]] = {}
    for start, end, text in settings.doubts:
        spans.setdefault(text, []).append((start, end))
    doubted = {
        index
        for index, word in enumerate(guided.words)
        if any(start <= word.start < end for start, end in spans.get(word.text, ()))
    }
    return guided._replace(doubtful=tuple(sorted(doubted.union(guided.doubtful))))


def _has_voices(settings: AnalysisSettings) -> bool:
    """Whether the turns come from the voices, and not from the names in a transcript."""
    return bool(settings.turns) or settings.speakers is not None


def _check_speakers(settings: AnalysisSettings) -> None:
    if settings.speakers is not None:
        from .voices import diarization

        diarization.check(settings.speakers)


def _with_turns(
    guided: Guided, recording: Recording, evidence: Evidence, settings: AnalysisSettings
) -> Generator[float, None, Guided]:
    from .voices import diarization, turns

    found = settings.turns or (yield from diarization.turns_of(recording, evidence, settings.speakers))
    warnings = turns.unknown_speaker(settings.speaker, found)
    if warnings and not settings.turns:  # in a scene, the user may have given all of a speaker's turns away
        raise LipSyncError(warnings[0])
    return guided._replace(
        turns=turns.between_words(found, guided.words), warnings=guided.warnings + warnings
    )


def _only_the_speaker(
    name: str, guided: Guided, evidence: Evidence, scores: np.ndarray, loudness: np.ndarray
) -> Guided:
    from .transcript import speakers

    speakers.silence_others(name, guided.turns, scores, loudness)
    return speakers.only(name, guided, evidence.speech)
