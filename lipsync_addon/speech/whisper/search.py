"""Greedy decoding of the windows of a recording, several at a time."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..transformer import softmax_numerators
from ..weights import softmax
from .decoder import MOST_TOKENS, Memory
from .languages import LANGUAGES
from .model import Whisper
from .vocabulary import END, FIRST_LANGUAGE, NO_SPEECH, NO_TIMESTAMPS, START, TRANSCRIBE

PROMPT_TOKENS = 4  # the start, the language, the task, and that no times are wanted
# A loop is a run of up to LONGEST_LOOP tokens that comes LOOP_TURNS times and fills SHORTEST_LOOPING tokens.
LONGEST_LOOP, LOOP_TURNS, SHORTEST_LOOPING = 40, 3, 15


@dataclass(eq=False)
class Hypothesis:
    """The tokens of one window, so far."""

    memories: list[Memory]
    steps: int = 0
    tokens: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    no_speech: float = 0.0  # Whisper's own probability
    is_finished: bool = False
    ran_away: bool = False  # it looped, or met the limit of tokens

    def add(self, token: int, probability: float) -> None:
        if token == END:
            self.is_finished = True
            return
        self.tokens.append(token)
        self.probabilities.append(probability)
        repeated = repeated_tokens(self.tokens)
        if repeated or PROMPT_TOKENS + len(self.tokens) >= MOST_TOKENS:
            kept = len(self.tokens) - repeated
            del self.tokens[kept:], self.probabilities[kept:]
            self.is_finished = self.ran_away = True


def repeated_tokens(tokens: list[int]) -> int:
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

    def step(self, hypotheses: list[Hypothesis]) -> None:
        logits = self._model.decoder.step(
            [self._last_token(each) for each in hypotheses],
            [each.steps for each in hypotheses],
            [each.memories for each in hypotheses],
        )
        for hypothesis, scores in zip(hypotheses, logits, strict=True):
            hypothesis.steps += 1
            if hypothesis.steps == 1:
                hypothesis.no_speech = float(softmax(scores[None])[0, NO_SPEECH])
            elif hypothesis.steps >= PROMPT_TOKENS:
                hypothesis.add(*self._likeliest(scores))
        if not self.language:
            votes = softmax(logits[:, FIRST_LANGUAGE : FIRST_LANGUAGE + len(LANGUAGES)])
            weights = np.array([[1.001 - each.no_speech] for each in hypotheses])
            self.language = LANGUAGES[(votes * weights).sum(axis=0).argmax()]

    def _last_token(self, hypothesis: Hypothesis) -> int:
        if hypothesis.steps == 0:
            return START
        if hypothesis.steps < PROMPT_TOKENS:
            language = FIRST_LANGUAGE + LANGUAGES.index(self.language)
            return (language, TRANSCRIBE, NO_TIMESTAMPS)[hypothesis.steps - 1]
        return hypothesis.tokens[-1]

    def _likeliest(self, logits: np.ndarray) -> tuple[int, float]:
        allowed = logits[: END + 1]
        allowed[self._model.vocabulary.unspoken] = -np.inf
        token = int(allowed.argmax())
        return token, float(1 / softmax_numerators(allowed, axis=0).sum())
