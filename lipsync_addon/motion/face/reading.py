"""A character's reading of one line: all that its proposed beats are chosen from."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...directions import MOODS
from ..performance import Layer
from . import directed
from .acting import Acting
from .beats import Beat
from .kinds import KINDS
from .lines import Line
from .moods import SYMPATHIES, Manner, UsualMood, manners, mood_weights
from .wording import Mark

TICKS_PER_S = 10  # the grid on which moods are looked up, and on which idle beats fall
SYMPATHY_S = 0.45  # a listener takes so long to feel with a speaker
SYMPATHY_PACE = 0.35  # and then it grows slowly, unless a shout has brought it on


class Reading:
    """Times are the line's own seconds. Only what lies between `begin` and `end` is looked at."""

    def __init__(self, line: Line, acting: Acting, usual: UsualMood, begin: float, end: float) -> None:
        self.line, self.acting, self.noise = line, acting, line.noise(acting)
        self.begin, self.end = line.in_line(np.array([begin, end])).tolist()
        self.ticks = np.arange(int(self.begin * TICKS_PER_S) - 1, int(self.end * TICKS_PER_S) + 2)
        self.omitted = directed.omissions(line, line.directions)
        self.directed = directed.directed_beats(line, line.directions)
        self.voiced = self._voiced()
        self.moods = [beat for beat in self._moods() if beat.directed or not self.omits(beat)]

        seconds = self.ticks / TICKS_PER_S
        weights = mood_weights(usual.at(line.in_scene(seconds)), self.moods, seconds)
        self.manners = manners(weights * acting.amount(Layer.MOOD))

    def manner(self, moment: float) -> Manner:
        index = int(moment * TICKS_PER_S + 1000.51) - 1000 - self.ticks[0]
        return Manner(*self.manners[min(max(index, 0), len(self.ticks) - 1)].tolist())

    def omits(self, beat: Beat) -> bool:
        return directed.is_omitted(beat, self.omitted)

    def styled(self, beat: Beat) -> Beat:
        """With its side and its pace, which are the same whether it is proposed or directed."""
        dice = self.noise.dice(f"{beat.kind} style", beat.start)
        side = dice.choice((-1.0, 1.0))
        if beat.held or not KINDS[beat.kind].paced:
            return beat._replace(side=side)
        pace = self.manner(beat.start).pace * dice.uniform(0.88, 1.12)
        return beat._replace(side=side, pace=pace, length=beat.length / pace)

    @property
    def turns(self) -> list[list[float]]:
        return self._in_view(self.line.turns)

    @property
    def phrases(self) -> list[list[float]]:
        return self._in_view(self.line.phrases)

    @property
    def accents(self) -> list[list[float]]:
        accents = self.line.delivery.accents
        heard = max(self.begin, self.line.first), min(self.end, self.line.last)
        return accents[slice(*np.searchsorted(accents[:, 0], heard))].tolist()

    @property
    def marks(self) -> list[Mark]:
        begin, end = max(self.begin, self.line.first), min(self.end, self.line.last)
        return [mark for mark in self.line.delivery.marks if begin <= mark.start < end]

    def _in_view(self, spans: np.ndarray) -> list[list[float]]:
        return spans[(spans[:, 1] > self.begin) & (spans[:, 0] < self.end)].tolist()

    def _voiced(self) -> list[Beat]:
        """The speaker's moods, smiles, laughs and shouts: as directed, and elsewhere as heard."""
        line, directions = self.line, self.line.utterance.directions
        asked = self.directed if line.is_own else directed.directed_beats(line, directions)
        asked = [*directed.line_mood(line), *asked]
        omitted = directed.omissions(line, directions)
        heard = []
        for beat in filter(None, (directed.within(line, beat) for beat in line.delivery.heard)):
            rivals = (each for each in asked if directed.sort_of(each) == directed.sort_of(beat))
            is_overruled = any(each.kind != "auto" and each.overlaps(beat) for each in rivals)
            if not is_overruled and not directed.is_omitted(beat, omitted):
                heard.append(beat)
        return [beat for beat in (*asked, *heard) if beat.kind in (*MOODS, "smile", "laugh", "shout")]

    def _moods(self) -> Iterator[Beat]:
        if self.line.is_own:
            yield from (beat for beat in self.voiced if beat.kind in MOODS)
            return
        yield from (beat for beat in self.directed if beat.kind in MOODS)
        cheerful = [beat for beat in self.voiced if beat.kind in ("happy", "laugh")]
        for beat in self.voiced:
            is_cheer = beat.kind == "shout" and any(map(beat.overlaps, cheerful))
            if beat.kind in SYMPATHIES and not is_cheer:
                mood, share = SYMPATHIES[beat.kind]
                start = max([beat.start, *self.line.phrases[:1, 0]]) + SYMPATHY_S
                if start < beat.end + SYMPATHY_S:
                    felt = Beat.of(mood, start, share * min(beat.amount, 1), max(beat.end, start))
                    yield felt._replace(pace=1 if beat.kind == "shout" else SYMPATHY_PACE)
