"""The passes that make an `Analysis` of a recording's `Evidence`: align the transcript, then decode."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

from ..analysis import Analysis, AnalysisSettings
from ..dialog import Guided, no_speakers
from ..steps import scaled
from . import acoustic_models, decoding, inference
from .recording import Recording
from .version import ANALYSER_VERSION

if TYPE_CHECKING:
    from .transcript import Transcript

INFERRED, ALIGNED = 0.875, 0.97  # the progress after each


def analysis(recording: Recording, settings: AnalysisSettings) -> Generator[float, None, Analysis]:
    """Raises `LipSyncError`. A wrong setting is refused before any model runs."""
    model, transcript = acoustic_models.of_quality(settings.quality), _transcript(settings)
    evidence = yield from scaled(inference.evidence(recording, model), 0, INFERRED)
    signals = {name: signal.copy() for name, signal in evidence.signals.items()}
    scores, guided = evidence.scores, Guided()
    if transcript:
        scores = scores.copy()
        guided = yield from scaled(
            transcript.guide(scores, signals["loudness"]), INFERRED, ALIGNED - INFERRED
        )
    phones = yield from scaled(decoding.decoded(scores, evidence.duration), ALIGNED, 1 - ALIGNED)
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


def _transcript(settings: AnalysisSettings) -> Transcript | None:
    if settings.transcript is None:
        if settings.speaker:
            raise no_speakers(settings.speaker)
        return None
    from ..dialog import Dialog
    from .transcript import Transcript  # most runs have no text, and should not wait for its import

    return Transcript(
        Dialog(settings.transcript, settings.language, settings.speaker, settings.pronunciations)
    )
