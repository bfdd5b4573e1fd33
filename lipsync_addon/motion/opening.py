"""How far and when the lips open, as learnt from real faces, and how the visemes are to show that.

The viseme table says what shape each sound has. Here its size is set, and a share of it is given to the jaw.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ..track import VISEMES
from . import viseme_table, voice
from .emphasis import emphasis
from .mouth_settings import MouthSettings
from .natural import WIDEST_VOWEL, Curves
from .segments import SHORTEST_PAUSE, Segments
from .signals import ease, running_median, smooth
from .viseme_table import AA, CHIN_MM, FF, GAP_MM, PP, SIL

# Frames are 10 ms long. `python -m scripts.acting` fits the model. With `--check` it prints how the gap then
# compares with filmed lips: `gap_r`, `gap_size` and `wide_mm` are the figures to watch when changing a value.
MODEL = Path(__file__).with_name("opening.npy")  # a weight for each of LAGS and each column of `evidence`
LAGS = range(-10, 11, 2)  # frames: about one phoneme to each side

# The gap that is learnt.
HEARD_SHARE = 0.65  # of the gap heard in the audio itself, which follows filmed lips better than the visemes'
USUAL_MM = 6.0  # about the mean gap of filmed speech, which `CONTRAST` leaves as it is
CONTRAST = 1.3  # a regression falls short of the extremes
SIZE = 1.21  # the filmed speaker reads more quietly than people talk
STEADYING, HEARD_STEADYING = 5, 3  # frames on each side; lips do not follow each wobble of a regression
FLUTTER_FRAMES = 4  # a bump or a dip that is no longer than this reads as a tremble, not as a syllable
STRAINED_MM = 11.0  # just above the mean of filmed wide vowels; plain speech meets resistance here
WIDEST_MM = 17.0  # a full `aa`, which plain speech never passes

# In a pause the lips hang a little apart after the phrase, and part for a breath before the next.
PARTED_MM, WIDEST_PARTED_MM = 4.0, 9.0  # enough to be seen, and less than a wide vowel
LINGER_FRAMES, BREATH_FRAMES = 25, 40  # a breath between phrases takes about 0.4 s
SHUT_FRAMES = 12  # in the middle of every pause: three frames of film, so that it is seen
PAUSE_SHARE = (
    0.45  # of the pause's other frames, the most that each may take; under a half, so they never meet
)
NO_SOUND_DB = -90  # silence that was edited in holds no breath

# How the visemes show the gap.
CHIN_SHARE = 0.35  # of the gap, in ordinary speech. Lips that open over a still chin look like a puppet's
LEAST_SHAPE, MOST_SHAPE = 0.45, 1.3  # a viseme is scaled within these, so that it can still be read
SHOUT = 0.85  # the share of the gap that it adds: filmed emotion opens to 24 mm, and our plain speech to 13
MUMBLE = 0.3  # the share that it takes away; with more, the shapes fall under `LEAST_SHAPE`
HELD_FRAMES = (25, 55)  # a vowel this long begins to be a note, and is one. Few spoken ones pass the first

_SHAPED = slice(FF + 1, None)  # the visemes that are scaled: all but rest, press and bite
_I, _O, _U = (VISEMES.index(name) for name in ("I", "O", "U"))
# The weights at which these hold the jaw up altogether: the teeth meet, or the lips are drawn round.
_HOLDS_THE_JAW = np.array(
    [1 / {"SS": 0.4, "CH": 0.3, "U": 0.5, "RR": 0.6}.get(name, np.inf) for name in VISEMES], np.float32
)


def opened(table: Curves, line: Segments, heard: voice.Signals) -> tuple[Curves, np.ndarray]:
    """The curves at their learnt size, and the opening beyond the visemes' reach, as a weight of `aa`."""
    visemes = table.visemes
    own = visemes[:, _SHAPED] @ GAP_MM[_SHAPED]
    effort = voice.effort(heard, voice.speaking(visemes))
    stress = emphasis(heard["loudness"], MouthSettings.loudness)
    wanted = _wanted(visemes, own, stress, line, heard) * (1 + MUMBLE * np.minimum(effort, 0))
    jaw_is_free = np.clip(1 - visemes @ _HOLDS_THE_JAW, 0, 1)
    shout = wanted * SHOUT * np.maximum(effort, 0) * (0.25 + 0.75 * jaw_is_free)
    shown = _shown(visemes, own, wanted, jaw_is_free)
    jaw = np.maximum(shown[:, AA] - 1, 0) + shout / GAP_MM[AA]
    change = smooth(stress * (wanted + shout + 1) / (SIZE * own + 1), 3)
    return Curves(np.minimum(shown, 1), _scaled_vowels(table.vowels, change), table.tongue), jaw


def evidence(visemes: np.ndarray) -> np.ndarray:
    """What the gap is worked out from: the table's visemes, and a constant."""
    return np.column_stack([visemes, np.ones(len(visemes), np.float32)])


def lagged(frames: np.ndarray, lag: int) -> np.ndarray:
    return frames.take(np.arange(len(frames)) + lag, axis=0, mode="clip")


def _wanted(
    visemes: np.ndarray, own: np.ndarray, stress: np.ndarray, line: Segments, heard: voice.Signals
) -> np.ndarray:
    """Millimetres. Rests, bites and closures stay as the rules have them."""
    gap = _learnt(visemes, stress, heard)
    rest, lips = visemes[:, SIL], visemes[:, PP] / viseme_table.PRESS + visemes[:, FF] / viseme_table.BITE
    gap = gap * np.clip(1 - rest - lips, 0, 1) * (own > 0)
    breath = _breath_mm(heard) * smooth(_parted_in_pauses(line, heard["loudness"]), 2) * rest
    return gap + (own * stress - gap) * _held(line) + breath


def _learnt(visemes: np.ndarray, stress: np.ndarray, heard: voice.Signals) -> np.ndarray:
    by_lag = np.einsum("rc,lc->lr", evidence(visemes), weights())
    regressed = np.sum([lagged(frames, lag) for frames, lag in zip(by_lag, LAGS, strict=True)], axis=0)
    gap = stress * _full_size(smooth(regressed, STEADYING))
    if "gap" in heard:
        gap += HEARD_SHARE * (_full_size(smooth(heard["gap"], HEARD_STEADYING)) - gap)
    return running_median(gap, FLUTTER_FRAMES)


def _full_size(regressed: np.ndarray) -> np.ndarray:
    gap, room = SIZE * USUAL_MM * (np.maximum(regressed, 0) / USUAL_MM) ** CONTRAST, WIDEST_MM - STRAINED_MM
    return np.minimum(gap, STRAINED_MM) + room * np.tanh(np.maximum(gap - STRAINED_MM, 0) / room)


def _breath_mm(heard: voice.Signals) -> np.ndarray | float:
    if "gap" not in heard:
        return PARTED_MM
    return np.minimum(_full_size(smooth(heard["gap"], 2 * STEADYING)), WIDEST_PARTED_MM)


def _parted_in_pauses(line: Segments, loudness: np.ndarray) -> np.ndarray:
    """1 at the edges of each pause that speech follows, and 0 in its heart."""
    is_pause = (viseme_table.SHAPE[line.entries] == "X") & (line.ends < line.rows)
    is_pause &= loudness[np.maximum(line.ends - SHORTEST_PAUSE // 2, 0)] > NO_SOUND_DB
    frame, room = np.arange(line.rows), line.spread(np.maximum(line.lengths - SHUT_FRAMES, 1) * PAUSE_SHARE)
    after = 1 - (frame - line.spread(line.starts)) / np.minimum(room, LINGER_FRAMES)
    before = 1 - (line.spread(line.ends) - frame) / np.minimum(room, BREATH_FRAMES)
    return ease(2 * np.maximum(after * line.spread(line.starts > 0), before)) * line.spread(is_pause)


def _held(line: Segments) -> np.ndarray:
    """1 in a long note. The filmed speakers held none, so there the table is played in full."""
    is_vowel = viseme_table.VOWEL[line.entries] >= 0
    begins, full = HELD_FRAMES
    return smooth(line.spread(ease((line.lengths - begins) / (full - begins)) * is_vowel), 6)


def _shown(visemes: np.ndarray, own: np.ndarray, wanted: np.ndarray, jaw_is_free: np.ndarray) -> np.ndarray:
    """Most visemes move only the lips, so some `aa` is mixed in until the chin does its share."""
    own = np.maximum(own, 1e-3)
    chin_share = np.minimum(visemes @ CHIN_MM / own, CHIN_SHARE)
    for_chin = wanted * (CHIN_SHARE - chin_share) / (CHIN_MM[AA] / GAP_MM[AA] - chin_share) * jaw_is_free
    scale = np.clip((wanted - for_chin) / own, LEAST_SHAPE, MOST_SHAPE)
    scale = np.minimum(scale, 1 / np.maximum(visemes[:, _SHAPED].max(axis=1), 1e-3))  # no key passes 1
    shown, lacking = visemes.copy(), np.maximum(wanted - scale * own, 0)
    shown[:, _SHAPED] *= scale[:, None]
    shown[:, AA] += lacking * jaw_is_free / GAP_MM[AA]
    is_round = np.minimum(visemes[:, _U] * 2, 1)
    shown[:, _I] += (
        lacking * np.maximum(1 - jaw_is_free - is_round, 0) / GAP_MM[_I]
    )  # bares the teeth on an s
    shown[:, _U] += 0.5 * np.maximum(1 - scale, 0) * visemes[:, _O]  # an O that opens less does not pout less
    return shown


def _scaled_vowels(vowels: np.ndarray, change: np.ndarray) -> np.ndarray:
    """For rigs that have only vowels. They are near their full weight already, so they change less."""
    room = WIDEST_VOWEL / np.maximum(vowels.sum(axis=1), 1e-6)
    return vowels * np.minimum(np.sqrt(change), room)[:, None]


@cache
def weights() -> np.ndarray:
    return np.load(MODEL)
