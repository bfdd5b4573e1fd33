"""Beam search for the likeliest text of each window of a recording, several windows at a time."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..weights import softmax
from .decoder import BEAMS, MOST_TOKENS, Memory
from .languages import LANGUAGES
from .model import Whisper
from .vocabulary import END, FIRST_LANGUAGE, NO_SPEECH, NO_TIMESTAMPS, START, TRANSCRIBE

PROMPT_TOKENS = 4  # the start, the language, the task, and that no times are wanted
NEGLIGIBLE = 9  # a token whose logit is this far below the best is not looked at
# A loop is a run of up to LONGEST_LOOP tokens that comes LOOP_TURNS times and fills SHORTEST_LOOPING tokens.
LONGEST_LOOP, LOOP_TURNS, SHORTEST_LOOPING = 40, 3, 15


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...] = ()
    probabilities: tuple[float, ...] = ()
    log_probability: float = 0.0  # of them all, and of the end if it has ended

    @property
    def mean_log_probability(self) -> float:
        return self.log_probability / (len(self.tokens) + 1)


class Window:
    """The search in up to 30 s of audio."""

    def __init__(self, memories: list[Memory]) -> None:
        self.memories = memories
        self.steps = 0
        self.no_speech = 0.0  # Whisper's own probability
        self.beams = [Hypothesis()]  # the likeliest first
        self.result: Hypothesis | None = None
        self.ran_away = False  # it looped, or met the limit of tokens
        self._ended: list[Hypothesis] = []

    def extend(self, logits: np.ndarray) -> None:
        """Keep the likeliest ways to go on. The search is over when the best of all is to end."""
        options = [
            (beam.log_probability + math.log(probability), parent, token, probability)
            for parent, beam in enumerate(self.beams)
            for token, probability in _likeliest(logits[parent])
        ]
        options.sort(reverse=True)
        beams, parents = [], []
        for total, parent, token, probability in options[:BEAMS]:
            tokens, probabilities, _ = self.beams[parent]
            if token == END:
                self._ended.append(Hypothesis(tokens, probabilities, total))
            else:
                beams.append(Hypothesis((*tokens, token), (*probabilities, probability), total))
                parents.append(parent)
        if options[0][2] == END:
            self.result = max(self._ended, key=lambda each: each.mean_log_probability)
            return
        self.beams = beams
        if parents != list(range(len(parents))):
            for memory in self.memories:
                memory.tokens[: self.steps, :, : len(parents)] = memory.tokens[: self.steps, :, parents]
        self._stop_running_away()

    def _stop_running_away(self) -> None:
        tokens, probabilities, total = self.beams[0]
        repeated = repeated_tokens(tokens)
        if repeated or PROMPT_TOKENS + len(tokens) >= MOST_TOKENS:
            kept = len(tokens) - repeated
            self.result, self.ran_away = Hypothesis(tokens[:kept], probabilities[:kept], total), True


def _likeliest(logits: np.ndarray) -> list[tuple[int, float]]:
    """Up to BEAMS tokens, with their probabilities."""
    tokens = np.flatnonzero(logits > logits.max() - NEGLIGIBLE)
    probabilities = softmax(logits[None, tokens])[0]
    return [(int(tokens[at]), float(probabilities[at])) for at in np.argsort(probabilities)[-BEAMS:]]


def repeated_tokens(tokens: tuple[int, ...]) -> int:
    """How many at the end only repeat the first turn of a loop."""
    for period in range(1, min(LONGEST_LOOP, len(tokens) // LOOP_TURNS) + 1):
        turns = max(LOOP_TURNS, -(-SHORTEST_LOOPING // period))
        if tokens[-1] == tokens[-1 - period] and tokens[-period * turns :] == tokens[-period:] * turns:
            return period * (turns - 1)
    return 0


class Search:
    """Without a `language`, the windows of the first step vote on it."""

    def __init__(self, model: Whisper, language: str = "") -> None:
        self._model, self.language = model, language

    def step(self, windows: list[Window]) -> None:
        logits = self._model.decoder.step(
            np.array([np.resize(self._last_tokens(window), BEAMS) for window in windows]),
            [window.steps for window in windows],
            [window.memories for window in windows],
        )
        for window, scores in zip(windows, logits, strict=True):
            window.steps += 1
            if window.steps == 1:
                window.no_speech = float(softmax(scores)[0, NO_SPEECH])
            elif window.steps >= PROMPT_TOKENS:
                scores[:, self._model.vocabulary.unspoken] = -np.inf
                window.extend(scores[:, : END + 1])
        if not self.language:
            votes = softmax(logits[:, 0, FIRST_LANGUAGE : FIRST_LANGUAGE + len(LANGUAGES)])
            weights = np.array([[1.001 - window.no_speech] for window in windows])
            self.language = LANGUAGES[(votes * weights).sum(axis=0).argmax()]

    def _last_tokens(self, window: Window) -> list[int]:
        if window.steps == 0:
            return [START]
        if window.steps < PROMPT_TOKENS:
            language = FIRST_LANGUAGE + LANGUAGES.index(self.language)
            return [(language, TRANSCRIBE, NO_TIMESTAMPS)[window.steps - 1]]
        return [beam.tokens[-1] for beam in window.beams]
