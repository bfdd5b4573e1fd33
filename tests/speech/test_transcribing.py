"""Words from audio alone. scripts/benchmarks/podcast.py runs a whole hour."""

import csv
import json
import re
from difflib import SequenceMatcher

import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon.analysis import Word
from lipsync_addon.speech import inference, safetensors
from lipsync_addon.speech.whisper import chunking, model_files, search
from lipsync_addon.speech.whisper.chunking import Chunk
from lipsync_addon.speech.whisper.decoder import BEAMS
from lipsync_addon.speech.whisper.vocabulary import END
from lipsync_addon.track import RATE

pytestmark = pytest.mark.usefixtures("talk_models")


@pytest.fixture
def transcribed(tmp_path):
    def analyse(samples, rate=16_000, **options):
        soundfile.write(tmp_path / "line.wav", samples, rate)
        return lipsync_addon.analyze(tmp_path / "line.wav", transcribe=True, transcriber="tiny", **options)

    return analyse


def text_of(track):
    return " ".join(word.text for word in track.words)


def likeness(said, track):
    letters = (re.sub(r"\W", "", text.lower()) for text in (said, text_of(track)))
    return SequenceMatcher(None, *letters, autojunk=False).ratio()


def test_words_are_written_and_timed_as_a_given_text_is(demo_line):
    shares, said = [], demo_line.with_suffix(".txt").read_text(encoding="utf-8")
    track = lipsync_addon.analyze(demo_line, transcribe=True, transcriber="tiny", progress=shares.append)
    assert likeness(said, track) > 0.95 and not track.warnings
    assert track.words == lipsync_addon.analyze(demo_line, track.settings.transcript).words
    assert len(shares) > 40 and shares == sorted(shares)
    assert text_of(lipsync_addon.analyze(demo_line, said.upper(), transcribe=True)).isupper()


@pytest.mark.parametrize("language", ["es", "de", "fr", "ru", "pt"])
def test_the_language_is_found_from_the_audio(shared, transcribed, language):
    folder = shared / "speech/train/common-voice"
    with (folder / "index.tsv").open(encoding="utf-8") as index:
        rows = csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE)
        rows = [row for row in rows if row["language"] == language][: 4 if language == "de" else 2]
    track = transcribed(np.concatenate([soundfile.read(folder / row["file"])[0] for row in rows]))
    assert track.settings.language == language and not track.warnings  # Whisper skips one of the German four
    assert likeness("".join(row["text"] for row in rows), track) > 0.75
    assert language != "es" or 0 < len(track.doubtful) < len(track.words) / 2  # it has rare names


def test_a_song_gets_words_in_its_language(shared, transcribed):
    track = transcribed(*soundfile.read(shared / "speech/train/pjs-song/00002.opus"))
    assert track.settings.language == "ja" and "フォン" in text_of(track).replace(" ", "")


def test_silence_noise_and_music_get_no_words(transcribed, quality):
    time = np.arange(5 * 16_000) / 16_000
    phase = 2 * np.pi * (220 * time + np.sin(30 * time))
    violin = sum(np.sin(partial * phase) / partial for partial in range(1, 12)) * (np.sin(2 * time) > 0)
    for samples in (0 * time, np.random.default_rng(0).normal(size=len(time)), violin):
        track = transcribed(samples / 10)
        assert not track.words and track.warnings[0].code in ("no-speech", "no-words-heard")


def test_an_hour_is_cut_in_pauses_and_no_speech_is_left_out():
    lengths = np.random.default_rng(0).integers([20, 5], [900, 60], (750, 2))
    lengths[::50, 1] = 1000
    speech = np.repeat(np.resize([True, False], lengths.size), lengths.ravel())
    times_heard = np.zeros(len(speech), int)
    for first, stop in chunking.chunks(speech):
        times_heard[first:stop] += 1
        assert stop - first <= 30 * RATE
        assert not speech[stop - 1]
    assert len(speech) > 3600 * RATE and (times_heard[speech] == 1).all()


def test_speech_that_got_no_words_is_tried_by_itself():
    speech = np.repeat([False, True, False, True, False, True], [100, 200, 40, 200, 40, 200])
    words = [Word(0, 2, "one"), Word(2.4, 4.4, "two"), Word(4.8, 6.8, "three")]
    assert chunking.around_omission(Chunk(100, 780), speech, words) == []
    assert chunking.around_omission(Chunk(100, 780), speech, words[::2]) == [
        (100, 320),
        (320, 560),
        (560, 780),
    ]


def searched(probabilities_after):
    window = search.Window([])
    while not window.result:
        logits = np.full((BEAMS, END + 1), -np.inf)
        for row, beam in zip(logits, window.beams, strict=False):
            for token, probability in probabilities_after(beam.tokens).items():
                row[token] = np.log(probability)
        window.extend(logits)
    return window


def test_the_search_finds_the_likeliest_text_and_not_the_likeliest_start():
    table = {(): {1: 0.6, 2: 0.4}, (1,): {3: 0.34, 4: 0.33, 5: 0.33}, (2,): {6: 1}}
    assert searched(lambda tokens: table.get(tokens, {END: 1})).result.tokens == (2, 6)


def test_a_loop_is_stopped_and_said_once():
    window = searched(lambda tokens: {len(tokens) % 5 if tokens else 9: 1})
    assert window.ran_away and window.result.tokens == (9, 1, 2, 3, 4, 0)
    assert not search.repeated_tokens((7, 8) * 3)  # "no, no, no"


def test_a_folder_with_the_hubs_files_is_a_transcriber(demo_line, tmp_path, encoder, monkeypatch):
    from lipsync_addon.speech import encoder_file

    arrays = {
        f"model.encoder.{name}": ("F16", array.shape, array.tobytes())
        for name, array in encoder_file.read(encoder).items()
    }
    with model_files.required("tiny").decoder.open("rb") as file:
        entries = safetensors.entries(file)
        arrays |= {name: (entry.kind, entry.shape, entry.read(file)) for name, entry in entries.items()}
    (tmp_path / "vocab.json").write_bytes(arrays.pop("vocabulary")[2])
    (tmp_path / "model.safetensors").write_bytes(safetensors.packed(arrays))
    assert "lips" in text_of(lipsync_addon.analyze(demo_line, transcribe=True, transcriber=tmp_path))

    monkeypatch.setattr(inference, "evidence", None)  # the refusals come before any work
    (broken := tmp_path / "broken").mkdir()
    with pytest.raises(lipsync_addon.LipSyncError, match="broken: a transcriber is tiny"):
        lipsync_addon.analyze(demo_line, transcribe=True, transcriber=broken)
    (broken / "vocab.json").write_text(json.dumps({}))
    (broken / "model.safetensors").write_bytes(safetensors.packed(dict(list(arrays.items())[:9])))
    with pytest.raises(lipsync_addon.LipSyncError, match="model.safetensors: this is damaged"):
        lipsync_addon.analyze(demo_line, transcribe=True, transcriber=broken)
    with pytest.raises(lipsync_addon.LipSyncError, match="xx is not the code of a language"):
        lipsync_addon.analyze(demo_line, transcribe=True, language="xx")
