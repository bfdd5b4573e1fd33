from dataclasses import replace

import numpy as np
import pytest

from lipsync_addon.analysis import Word
from lipsync_addon.directions import Direction
from lipsync_addon.motion import Layer, Placement
from lipsync_addon.motion.face import Acting, Conversation, Delivery, Utterance, act

PHONES = ("m:7 iy:16 s:9", "d:6 aa:18 n:8", "b:8 eh:16 t:8", "l:7 uw:17 k:8")  # 0.32 s each


class Studio:
    """Makes lines from a text, with a word every 0.32 s from 0.3 s on, and acts them at 24 fps."""

    def __init__(self, spoken):
        self._spoken = spoken

    def track(self, text="one two three four five six seven eight nine ten eleven twelve.", tail=30):
        """A `/` is a pause of 0.64 s."""
        parts = text.split()
        phones = ["sil:64" if part == "/" else PHONES[n % len(PHONES)] for n, part in enumerate(parts)]
        starts = 0.3 + np.cumsum([0, *(0.64 if part == "/" else 0.32 for part in parts)])
        count = round(starts[-1] * 100) + tail
        loudness = -24 + 7 * np.sin(np.arange(count) / 15)
        words = [Word(start, start + 0.32, part) for start, part in zip(starts, parts, strict=False)]
        track = self._spoken(f"sil:30 {' '.join(phones)} sil:{tail}", loudness)
        return replace(track, words=tuple(word for word in words if word.text != "/"))

    def line(self, *directions, text=None, frame=48, tail=30, **fields):
        track = self.track(text, tail) if text else self.track(tail=tail)
        directions = tuple(each if isinstance(each, Direction) else Direction(*each) for each in directions)
        return Utterance(Delivery.of(track), Placement(frame), directions=directions, **fields)

    def acting(self, **fields):
        return Acting(**{"parts": frozenset(Layer) - {Layer.MOUTH}} | fields)

    def play(self, said=(), heard=(), frames=range(300), fps=24, aim=None, moods=None, edited=None, **acting):
        talk = Conversation.of(said, heard, np.array(frames), fps)
        aim = None if aim is None else np.tile(np.array(aim, float), (len(frames), 1))
        return self.curves(act(talk, self.acting(**acting), aim, moods, edited=edited))

    @staticmethod
    def curves(layers):
        """By name, with the head's whole turn as `head`."""
        curves = {name: values for played in layers.values() for name, values in played.curves.items()}
        curves["brow emotions"] = layers[Layer.BROWS]["emotions"]
        return curves | {"head": curves["turn"] + curves["neck"] + curves["chest"]}

    @staticmethod
    def frame_of(word):
        return 48 + round((0.3 + 0.32 * word) * 24)

    @staticmethod
    def assert_same(one, other, frames=slice(None), other_frames=None):
        for name in one.keys() & other.keys():
            theirs = other[name][other_frames or frames]
            np.testing.assert_allclose(one[name][frames], theirs, atol=2e-3, err_msg=name)


@pytest.fixture(scope="session")
def studio(spoken):
    return Studio(spoken)
