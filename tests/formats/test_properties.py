"""What holds for any track and any file."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lipsync_addon import LipSyncError, formats, motion
from lipsync_addon.formats.number_rows import encode_rows
from lipsync_addon.track import SHAPES, Cue

READ_BACK = [suffix for suffix in formats.WRITABLE if suffix not in (".csv", ".vrma", *formats.SUBTITLES)]


@st.composite
def cue_tracks(draw):
    held = draw(st.lists(st.tuples(st.integers(1, 60), st.sampled_from(SHAPES)), min_size=1, max_size=20))
    times = [hundredths / 100 for hundredths in accumulate((length for length, _ in held), initial=0)]
    cues = [Cue(*span, shape) for span, (_, shape) in zip(pairwise(times), held, strict=True)]
    return replace(motion.from_cues(cues, times[-1]), sound_file=draw(st.text(max_size=12)))


@st.composite
def vowel_tracks(draw):
    rows = draw(arrays(np.float32, (draw(st.integers(1, 30)), 7), elements=st.floats(0, 1, width=32)))
    return motion.from_vowels(rows[:, :5], rows[:, 5], rows[:, 6] * 120 - 110)


def assert_sound(track):
    """What every consumer of a track relies on."""
    assert track.cues[0].start == 0
    assert track.cues[-1].end == track.duration
    assert all(before.end == after.start for before, after in pairwise(track.cues))
    assert all(cue.start < cue.end for cue in track.cues) or track.duration == 0
    for weights in (track.visemes, track.vowels, track.tongue):
        assert 0 <= weights.min() <= weights.max() <= 1


@pytest.mark.parametrize("suffix", [".json", ".xml", ".tsv"])
@given(track=cue_tracks())
def test_cues_survive_a_round_trip(read, written, suffix, track):
    again = read(written(track, suffix), suffix)
    assert (again.cues, again.duration, again.warnings) == (track.cues, track.duration, ())


@given(track=cue_tracks(), fps=st.sampled_from([12, 23.976, 24, 25, 29.97, 60, 100]), names=st.booleans())
def test_dat_rows_survive_a_round_trip(read, written, track, fps, names):
    text = written(track, ".dat", dat_fps=fps, preston_blair=names)
    assert written(read(text, ".dat", dat_fps=fps), ".dat", dat_fps=fps, preston_blair=names) == text


@given(track=cue_tracks() | vowel_tracks())
def test_adxlip_keeps_its_rules_and_its_rows(read, written, track):
    text = written(track, ".adxlip")
    rows = text.split("\n")[3:-1]
    assert len(rows) == len(track.vowels)
    for number, row in enumerate(rows):
        assert re.fullmatch(
            rf"{number},{number * 10}\.0000,0\.5830,0\.0000(,[01]\.\d{{4}}){{6}},-?\d+\.\d{{4}}", row
        )
        *vowels, volume = map(Decimal, row.split(",")[5:])
        assert sum(vowels) <= 1
        assert sum(vowel > 0 for vowel in vowels) <= 2
        assert -96 <= volume <= 0
    assert written(read(text, ".adxlip"), ".adxlip").split("\n")[3:-1] == rows


@given(track=cue_tracks() | vowel_tracks(), suffix=st.sampled_from(READ_BACK))
def test_any_track_converts_to_any_format_the_same_each_time(read, written, track, suffix):
    text = written(track, suffix)
    assert written(track, suffix) == text
    assert_sound(read(text, suffix))


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0, 1), st.sampled_from(SHAPES)), min_size=1, max_size=8))
def test_any_heap_of_cues_is_read_gap_free(read, heap):
    cues = ",".join(f'{{"start":{at},"end":{at + length},"value":"{shape}"}}' for at, length, shape in heap)
    assert_sound(read(f'{{"mouthCues":[{cues}]}}', ".json"))


@settings(max_examples=300)
@given(track=cue_tracks(), suffix=st.sampled_from(READ_BACK), damage=st.data())
def test_a_damaged_file_gives_a_sound_track_or_a_clear_error(read, written, track, suffix, damage):
    text = written(track, suffix)
    at = damage.draw(st.integers(0, len(text)))
    inserted = damage.draw(st.text('-.,;"\n\t <>[{eEX/', max_size=3))
    with suppress(LipSyncError):
        assert_sound(read(text[:at] + inserted + text[at + damage.draw(st.integers(0, 8)) :], suffix))


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=20), st.integers(0, 4))
def test_numbers_written_in_bulk_are_what_python_would_write(steps, decimals):
    values = np.array(steps) / 10**decimals
    expected = "".join(f"{value:.{decimals}f},1\n" for value in values)
    assert b"".join(encode_rows([values, np.ones(len(values))], [decimals, 0])).decode() == expected


def test_rows_run_on_across_blocks():
    assert b"".join(encode_rows([np.arange(20_000)], [0])).split() == [b"%d" % n for n in range(20_000)]
