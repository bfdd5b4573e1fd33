"""Print how well training speakers, joined into conversations, are told apart."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from lipsync_addon.speech.voices import diarization
from lipsync_addon.steps import finish

from . import conversations
from .conversations import Conversation


def figures(checked: Iterable[tuple[str, Conversation]]) -> dict[str, float]:
    """By corpus: the share of speech with the right voice, and how often the count is right."""
    results = defaultdict(list)
    for corpus, (speakers, speech, windows, embeddings) in checked:
        prints, count = diarization.Voiceprints(windows, embeddings), int(speakers.max()) + 1
        found = len(np.unique(finish(diarization.voices(prints, speech, None))[speech]))
        results[f"{corpus}, {'one voice' if count == 1 else 'several'}, counted"].append(
            float(found == count)
        )
        if count > 1:
            shared = np.zeros((count, count))
            np.add.at(
                shared, (speakers[speech], finish(diarization.voices(prints, speech, count))[speech]), 1
            )
            results[f"{corpus}, right"].append(
                shared[linear_sum_assignment(shared, maximize=True)].sum() / shared.sum()
            )
    return {name: round(float(np.mean(values)), 3) for name, values in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.voices", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of corpora, laid out as docs/model.md says")
    args = parser.parse_args()
    for name, value in figures(conversations.of_corpora(args.data, np.random.default_rng(1))).items():
        print(f"{name:40}{value}")


if __name__ == "__main__":
    main()
