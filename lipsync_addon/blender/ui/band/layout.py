"""Where each thing in view lies on the band, in the pixels of its editor."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import ArrayLike

from ....motion.face import Acting
from ....track import RATE
from ...avatars import Avatar
from ...sequencer import stretching
from ...storage import bake_record, face_properties, lines
from ...storage.schema import Line
from . import contents
from .contents import LANE_COUNT, Contents, Item, Lane, Look

Colour = tuple[float, float, float, float]

# Sizes are in pixels, at an interface scale of 1.
_LOWEST_WORDS, _WORDS_HEIGHT, _CUES_HEIGHT, _BEATS_HEIGHT = 14, 28, 16, 14
USUAL_HEIGHT = _WORDS_HEIGHT + _CUES_HEIGHT + 4 * _BEATS_HEIGHT  # more beats than these seldom overlap
LEAST_HEIGHT = _LOWEST_WORDS + _CUES_HEIGHT + _BEATS_HEIGHT  # that shows something of each kind
_SECOND_FOR_DETAIL, _SECOND_FOR_CUES = 16, 60  # how wide a second has to be. Below, a line is a plain bar
_WAVE_COLUMN, _NARROWEST_BEAT, _NARROWEST_LABEL, _GRIP = 2, 5, 11, 4
_LABEL_OVERHANG = 40  # beyond the end of a short word or beat, if nothing else is there
_PREPARING_S = 0.02  # in one redraw. The lines that are left over follow in the next

_BACKGROUND: Colour = (0.09, 0.09, 0.1, 0.92)
_OWN_LINE: Colour = (0.2, 0.24, 0.3, 1)
_OTHERS_LINE: Colour = (0.16, 0.16, 0.17, 1)
_OWN_WAVE: Colour = (0.33, 0.47, 0.62, 1)
_OTHERS_WAVE: Colour = (0.27, 0.27, 0.29, 1)
_DRAGGED: Colour = (1, 1, 1, 0.35)
_COLOURS: dict[Look, Colour] = {
    Look.REST: (0.17, 0.17, 0.18, 1),
    Look.CLOSED: (0.55, 0.25, 0.27, 1),
    Look.CONSONANT: (0.3, 0.34, 0.38, 1),
    Look.OPEN: (0.22, 0.45, 0.3, 1),
    Look.ROUND: (0.4, 0.3, 0.56, 1),
    Look.WORD: (1, 1, 1, 0.17),
    Look.DOUBTFUL: (1, 0.2, 0.15, 0.4),
    Look.PROPOSED: (0.27, 0.29, 0.33, 1),
    Look.DIRECTED: (0.68, 0.4, 0.08, 1),
}
_PALETTE = np.array([_COLOURS[look] for look in Look], np.float32)
_DIM_PALETTE = _PALETTE * (1, 1, 1, 0.35)


@dataclass(frozen=True)
class View:
    """The part of an editor that the band may take."""

    first: float  # the F-curves' frames at its left and right edges
    last: float
    width: float
    bottom: float
    top: float
    scale: float = 1.0  # of the interface
    hangs: bool = False  # from the top, with its lanes the other way round

    @property
    def frame_width(self) -> float:
        return self.width / (self.last - self.first)

    def x(self, frames: np.ndarray) -> np.ndarray:
        return (frames - self.first) * self.frame_width

    def frame(self, x: float) -> float:
        return self.first + x / self.frame_width


class Label(NamedTuple):
    x: float
    middle: float  # of its height
    room: float  # its greatest width
    text: str
    is_dim: bool


@dataclass
class Picture:
    """Rectangles in the order of painting, as rows of left, bottom, right and top."""

    rectangles: list[np.ndarray] = field(default_factory=list)
    colours: list[np.ndarray] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    is_complete: bool = True

    def add(
        self, left: ArrayLike, bottom: ArrayLike, right: ArrayLike, top: ArrayLike, colour: ArrayLike
    ) -> None:
        """Each is a value for every rectangle, or one for all."""
        count = np.size(left)
        corners, colours = np.empty((count, 4), np.float32), np.empty((count, 4), np.float32)
        for column, values in enumerate((left, bottom, right, top)):
            corners[:, column] = values
        colours[:] = colour
        self.rectangles.append(corners)
        self.colours.append(colours)


class _InView(NamedTuple):
    line: Line
    first: float
    last: float
    is_own: bool  # the active avatar's. The others' lines are dim
    acting: Acting | None  # of its avatar, if that acts with the whole face


class Band:
    """The band of one editor, as it is now."""

    def __init__(self, scene: Scene, avatar: Avatar, view: View) -> None:
        self.view, self.lines = view, _lines_in_view(scene, avatar.root, view)
        second = stretching.keyed_rate(scene) * view.frame_width / view.scale
        self.has_detail = second >= _SECOND_FOR_DETAIL
        self.bottoms, self.tops = _lanes(view, self.has_detail, has_cues=second >= _SECOND_FOR_CUES)
        self.is_shown = self.tops > self.bottoms

    def picture(self, dragged: Item | None = None) -> Picture:
        picture = Picture()
        if not (self.lines and self.is_shown.any()):
            return picture
        picture.is_complete = not self.has_detail or self._prepare()
        known = [contents.latest(each.line) if self.has_detail else None for each in self.lines]
        bottom, top = self.bottoms[: Lane.BEATS].min(), self.tops[: Lane.BEATS].max()
        picture.add(0, bottom, self.view.width, top, _BACKGROUND)  # keyframes show between the beats
        self._add_bars(picture, known)
        for each, found in zip(self.lines, known, strict=True):
            if found:
                self._add_waveform(picture, each, found)
                self._add_items(picture, each, found)
        if dragged:
            left, right = self.view.x(np.array([dragged.start, dragged.end]))
            picture.add(left, self.bottoms[dragged.lane], right, self.tops[dragged.lane], _DRAGGED)
            picture.add(left, 0, left + self.view.scale, self.view.top, _DRAGGED)
        return picture

    def item_at(self, x: float, y: float) -> Item | None:
        """Of two that overlap it is the one on top. An item's left edge can be gripped from outside too."""
        lanes = np.flatnonzero(self.is_shown & (self.bottoms <= y) & (y < self.tops))
        for each in reversed(self.lines) if self.has_detail and len(lanes) else ():
            if each.is_own and contents.is_ready(each.line, each.acting):
                found = contents.latest(each.line)
                left, right = self._edges(found.table)
                grip = np.minimum(np.diff(left, prepend=-np.inf).clip(0) / 3, _GRIP * self.view.scale)
                hits = np.flatnonzero((found.table["lane"] == lanes[0]) & (left - grip <= x) & (x < right))
                if len(hits):
                    return found.items[hits[-1]]
        return None

    def line_at(self, x: float, y: float) -> Line | None:
        """The line whose bar is there, of any avatar."""
        is_on_bars = self.bottoms[Lane.WORDS] <= y < self.tops[Lane.WORDS]
        under = [each.line for each in self.lines if each.first <= self.view.frame(x) < each.last]
        return under[-1] if under and is_on_bars else None

    def _prepare(self) -> bool:
        """Returns whether all lines in view are ready. A first look at many must not hold up the window."""
        until = time.monotonic() + _PREPARING_S
        for each in reversed(self.lines):
            if not contents.is_ready(each.line, each.acting):
                if time.monotonic() > until:
                    return False
                contents.work_out(each.line, each.acting)
        return True

    def _add_bars(self, picture: Picture, known: list[Contents | None]) -> None:
        """A bar for each line. It bears the line's name, unless it has words."""
        left, right = self.view.x(np.array([(each.first, each.last) for each in self.lines])).T
        left, right = left.clip(0), np.maximum(right - 1, left + 1).clip(0, self.view.width)
        colours = np.where(np.array([[each.is_own] for each in self.lines]), _OWN_LINE, _OTHERS_LINE)
        picture.add(left, self.bottoms[Lane.WORDS], right, self.tops[Lane.WORDS], colours)
        middle = (self.bottoms[Lane.WORDS] + self.tops[Lane.WORDS]) / 2
        for index in np.flatnonzero(right - left > 3 * _NARROWEST_LABEL * self.view.scale).tolist():
            if not (found := known[index]) or Lane.WORDS not in found.table["lane"]:
                name = self.lines[index].line.name
                picture.labels.append(Label(left[index], middle, right[index] - left[index], name, True))

    def _add_waveform(self, picture: Picture, line: _InView, found: Contents) -> None:
        """Each column shows the loudest moment in it."""
        view, record = self.view, found.record
        step = _WAVE_COLUMN * view.scale / view.frame_width
        edges = np.arange(max(line.first, view.first), min(line.last, view.last) + step, step)
        moments = np.rint(record.placement.seconds(edges, record.fps) * RATE).astype(int)
        inside = (moments >= 0) & (moments < len(found.waveform))
        edges, moments = view.x(edges[inside]), moments[inside]
        if len(moments) > 1:
            peaks = np.maximum.reduceat(found.waveform[: moments.max() + 1], moments)[:-1]
            half = (self.tops[Lane.WORDS] - self.bottoms[Lane.WORDS]) / 2
            middle, colour = self.bottoms[Lane.WORDS] + half, _OWN_WAVE if line.is_own else _OTHERS_WAVE
            picture.add(edges[:-1], middle - half * peaks, edges[1:], middle + half * peaks, colour)

    def _add_items(self, picture: Picture, line: _InView, found: Contents) -> None:
        """Where a line of the active avatar lies on top, only the words are left."""
        view, table = self.view, found.table
        is_shown = self.is_shown[table["lane"]]
        for own in () if line.is_own else (each for each in self.lines if each.is_own):
            is_shown &= (
                (table["lane"] == Lane.WORDS) | (table["end"] <= own.first) | (own.last <= table["start"])
            )
        indices = np.flatnonzero(is_shown & (table["end"] >= view.first) & (table["start"] <= view.last))
        table = table[indices]
        left, right = self._edges(table)
        left, bottom, top = left.clip(0), self.bottoms[table["lane"]], self.tops[table["lane"]]
        palette = _PALETTE if line.is_own else _DIM_PALETTE
        picture.add(left, bottom, right - 1, top - 1, palette[table["look"]])
        room = np.minimum(view.x(table["room"]), right + _LABEL_OVERHANG * view.scale) - left
        fits = room >= _NARROWEST_LABEL * view.scale
        places = np.array([left, (bottom + top) / 2, room]).T[fits].tolist()
        for index, (x, middle, width) in zip(indices[fits].tolist(), places, strict=True):
            picture.labels.append(Label(x, middle, width, found.items[index].label, not line.is_own))

    def _edges(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        left = self.view.x(table["start"])
        narrowest = np.where(table["lane"] > Lane.WORDS, _NARROWEST_BEAT * self.view.scale, 2)
        return left, np.maximum(self.view.x(table["end"]), left + narrowest)


def _lines_in_view(scene: Scene, root: Object, view: View) -> list[_InView]:
    """Where they were baked, which is where their keyframes are. The avatar's own come last, on top."""
    found, actings = [], cache(_acting)
    for line in lines.store(scene).lines:
        record = bake_record.read(line)
        if (
            record
            and record.span[0] <= view.last
            and view.first <= record.span[1]
            and (speaker := line.avatar)
        ):
            first, last = max(record.timing.first, record.span[0]), min(record.timing.last, record.span[1])
            found.append(_InView(line, first, last, speaker == root, actings(speaker)))
    return sorted(found, key=lambda each: (each.is_own, each.first))


def _acting(root: Object) -> Acting | None:
    avatar = Avatar(root, ())
    return face_properties.of_avatar(avatar) if avatar.settings.face else None


def _lanes(view: View, has_detail: bool, has_cues: bool) -> tuple[np.ndarray, np.ndarray]:
    """The bottom and the top of each lane. A low editor meets only the first claims to its height."""
    claims = [(Lane.WORDS, _LOWEST_WORDS), (Lane.CUES, _CUES_HEIGHT * has_cues)]
    beats = [(lane, _BEATS_HEIGHT * has_detail) for lane in range(Lane.BEATS, LANE_COUNT)]
    taller_words = (Lane.WORDS, _WORDS_HEIGHT - _LOWEST_WORDS)
    heights, room = np.zeros(LANE_COUNT), (view.top - view.bottom) / view.scale
    for lane, height in (*claims, *beats[:3], taller_words, *beats[3:]):
        if heights.sum() + height > room:
            break
        heights[lane] += height
    reach, heights = np.cumsum(heights) * view.scale, heights * view.scale
    bottoms = view.top - reach if view.hangs else view.bottom + reach - heights
    return np.rint(bottoms), np.rint(bottoms + heights)
