import csv
from dataclasses import replace

import numpy as np
import pytest

from lipsync_addon import motion
from lipsync_addon.directions import Direction
from lipsync_addon.track import VISEMES, Cue

CUES = [Cue(0, 0.5, "A"), Cue(0.5, 1, "D")]


def columns(text):
    header, *rows = csv.reader(text.splitlines())
    return dict(zip(header, np.array(rows, float).T, strict=True))


def test_the_fifteen_visemes_are_written_a_hundred_times_a_second(written):
    track = motion.from_cues(CUES, 1)
    table = columns(written(track, ".csv"))
    assert list(table) == ["time", *(f"viseme_{name}" for name in VISEMES)]
    assert table.pop("time") == pytest.approx(np.arange(100) / 100)
    assert np.column_stack(list(table.values())) == pytest.approx(track.visemes, abs=1e-4)


def test_arkit_names_are_an_option(written):
    table = columns(written(motion.from_cues(CUES, 1), ".csv", arkit=True))
    assert not any(name.startswith("viseme") for name in table)
    assert table["jawOpen"][75] > table["jawOpen"][25] + 0.1


@pytest.mark.parametrize(
    ("suffix", "options", "column"),
    [
        (".csv", {}, 11),
        (".csv", {"arkit": True}, "jawOpen"),
        (".csv", {"live_link": True}, "JawOpen"),
        (".adxlip", {}, 5),
    ],
)
def test_a_mumble_shrinks_the_mouth_in_each_format_of_curves(written, suffix, options, column):
    def widest(*directions):
        analysis = replace(motion.analysis_of(motion.from_cues(CUES, 1)), directions=directions)
        text = written(motion.from_analysis(analysis), suffix, **options)
        header, *rows = csv.reader(text.splitlines())
        return max(float(row[header.index(column) if column in header else column]) for row in rows[2:])

    assert 0.05 < widest(Direction("mumble")) < 0.6 * widest()


def test_curves_are_not_mistaken_for_an_adxlip(written, refusal):
    assert "viseme curves cannot be read back" in refusal(written(motion.from_cues(CUES, 1), ".csv"), ".csv")
