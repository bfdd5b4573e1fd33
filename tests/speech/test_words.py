"""Words with their times, from a sound and what is said in it."""

import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon import LipSyncError
from lipsync_addon.dialog.retiming import with_word_start
from lipsync_addon.speech.transcript import corrections, languages

SPOKEN = "Hello! Pop a few words in my mouth, and my lips will move for you."
RATE = 48_000


def texts(track):
    return [word.text for word in track.words]


def codes(track):
    return [warning.code for warning in track.warnings]


def moving(track, start, end):
    return any(shape != "X" and first < end and last > start for first, last, shape in track.cues)


def clock(seconds):
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}".replace(".", ",")


def srt(*cues):
    return "".join(f"{n}\n{clock(a)} --> {clock(b)}\n{text}\n\n" for n, (a, b, text) in enumerate(cues, 1))


@pytest.fixture(scope="module")
def line(demo_line):
    return lipsync_addon.analyze(demo_line, SPOKEN)


@pytest.fixture(scope="module")
def thrice(speech, tmp_path_factory):
    """A take in which the demo's line is said three times, and the seconds between their starts."""
    path, once = tmp_path_factory.mktemp("take") / "take.wav", np.concatenate([speech, np.zeros(RATE)])
    soundfile.write(path, np.tile(once, 3), RATE)
    return path, len(once) / RATE


def test_words_are_in_order_and_lie_on_their_phones(line):
    assert texts(line) == SPOKEN.split()
    times = [time for start, end, _ in line.words for time in (start, end)]
    assert times == sorted(times) and times[-1] <= line.duration
    for word, lips in (("Pop", "pp"), ("lips", "p"), ("move", "mv")):
        start, end, _ = line.words[texts(line).index(word)]
        inside = [text for first, last, text in line.phones if start <= (first + last) / 2 < end]
        assert "".join(name for name in inside if name in set("pbmfv")) == lips
    assert line.phones[1].name == line.phones[1].text
    assert line.analysis.language == "en"


def test_there_are_no_words_without_a_text(demo_line):
    assert lipsync_addon.analyze(demo_line).words == ()


@pytest.mark.parametrize(("first", "count"), [(0, 1), (1, 1), (3, 2), (10, 1), (12, 3)])
def test_a_right_text_is_used_however_short(line, speech, heard, first, count):
    words, quiet = line.words[first : first + count], np.zeros(RATE // 5)
    samples = np.concatenate([quiet, speech[int(words[0].start * RATE) : int(words[-1].end * RATE)], quiet])
    text = " ".join(word.text for word in words)
    assert texts(heard(samples, dialog=text)) == text.split()
    assert heard(samples, dialog="Chickens shake").words == ()


def test_a_word_that_is_not_the_one_spoken_is_doubtful(demo_line):
    track = lipsync_addon.analyze(demo_line, SPOKEN.replace("words", "chickens"))
    assert [track.words[index].text for index in track.analysis.doubtful] == ["chickens"]


def test_names_and_directions_are_not_words_unless_they_are_heard(demo_line):
    track = lipsync_addon.analyze(demo_line, "ROBOT (waving): " + SPOKEN.replace("and", "(sighs deeply) and"))
    assert texts(track) == SPOKEN.split()
    assert texts(lipsync_addon.analyze(demo_line, SPOKEN.replace("Hello!", "HELLO:")))[0] == "HELLO:"


@pytest.mark.parametrize("entry", ["lips", "L IH1 P S", "/lɪps/"])
def test_a_pronunciation_can_be_corrected(demo_line, line, entry):
    text = SPOKEN.replace("lips", "Xochitl")
    assert lipsync_addon.analyze(demo_line, text).analysis.doubtful
    track = lipsync_addon.analyze(demo_line, text, pronunciations=f"xochitl = {entry}")
    assert track.words[10] == line.words[10]._replace(text="Xochitl")
    assert not track.analysis.doubtful


@pytest.mark.parametrize(
    "text",
    [
        "# names\nSan Jose = sanhozay\n\nÉowyn = EY OW0",
        "\ufeffword,pronunciation\r\nSan Jose,sanhozay\r\n,\r\nÉowyn,EY OW\r\n",
        'SAN JOSE\tsanhozay  # a town\n"E\u0301owyn";"/ey ow/";',
    ],
)
def test_pronunciation_lists_as_people_save_them(text):
    assert corrections.read(text) == {"san jose": "sanhozay", "éowyn": (("ey",), ("ow",))}


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ({"pronunciations": "fine = fine\nSiobhan ="}, "pronunciation-entry"),
        ({"language": "klingon"}, "language-unknown"),
        ({"speaker": "Anna"}, "speaker-unnamed"),
        ({"channel": "middle"}, "channel-unknown"),
        ({"channel": 0}, "channel-unknown"),
        ({"channel": "right"}, "channel-missing"),
    ],
)
def test_a_wrong_setting_is_refused(demo_line, setting, code):
    with pytest.raises(LipSyncError) as caught:
        lipsync_addon.analyze(demo_line, SPOKEN, **setting)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("¿Dónde está el niño que no come?", "es"),
        ("Ich weiß nicht, wo die Tür ist", "de"),
        ("Nie wiem, gdzie są klucze", "pl"),
        ("Я не знаю, что это", "ru"),
        ("Я не знаю, що це є", "uk"),
        ("東京へ行くOKです", "ja"),
        ("我不知道钥匙在哪里", "cmn"),
        ("열쇠가 어디 있어요", "ko"),
    ],
)
def test_the_text_points_to_its_language(text, language):
    assert next(iter(languages.candidates(text))) == language


@pytest.mark.parametrize(
    ("code", "read_as"), [("ES", "es"), ("pt_BR", "pt-br"), ("zh-TW", "cmn"), ("fr-CA", "fr")]
)
def test_language_codes_as_people_write_them(code, read_as):
    assert languages.named(code) == [read_as]


def test_the_sound_chooses_the_language(demo_line):
    """The demo's words, spelt for a Polish reader: nothing in the letters says so."""
    track = lipsync_addon.analyze(demo_line, "Helou pap e fju uerdz yn maj mauf end maj lyps uyl muw for ju")
    assert len(track.words) == 15
    assert track.analysis.language != "en"


def test_the_times_of_subtitles_say_which_take_is_meant(thrice, line):
    path, period = thrice
    track = lipsync_addon.analyze(path, srt((period, period + line.duration, SPOKEN)))
    assert texts(track) == SPOKEN.split()
    assert np.allclose(
        [word.start - period for word in track.words], [word.start for word in line.words], atol=0.08
    )


def test_subtitles_with_wrong_times_still_give_their_words(demo_line, line):
    track = lipsync_addon.analyze(demo_line, srt((3600, 3605, SPOKEN)))
    assert texts(track) == SPOKEN.split()
    assert codes(track) == ["text-times-off"]


@pytest.mark.parametrize("kind", ["script", "subtitles", "translated subtitles"])
def test_each_speaker_says_only_their_own_lines(thrice, line, kind):
    path, period = thrice
    said = "Tschüss, schöne Kirschtorte" if kind == "translated subtitles" else SPOKEN
    cues = [
        (n * period, n * period + line.duration, f"{name}: {said}")
        for n, name in enumerate(["ANNA", "BEN", "ANNA"])
    ]
    text = "\n".join(cue[2] for cue in cues) if kind == "script" else srt(*cues)
    for speaker, turns in (("Anna", [True, False, True]), ("BEN", [False, True, False])):
        track = lipsync_addon.analyze(path, text, speaker=speaker)
        assert [moving(track, start, end) for start, end, _ in cues] == turns
        assert texts(track) == (SPOKEN.split() * turns.count(True) if said == SPOKEN else [])
    with pytest.raises(LipSyncError, match="no speaker Carl. It has ANNA, BEN"):
        lipsync_addon.analyze(path, text, speaker="Carl")


@pytest.mark.parametrize("label", ["Ben:", "BEN & CARL:", "BEN, angrily:", "BEN -", "Man in the hat:"])
def test_a_label_that_is_not_heard_starts_a_turn(demo_line, label):
    track = lipsync_addon.analyze(
        demo_line, "ANNA: " + SPOKEN.replace("and", f"\n{label} and"), speaker="Anna"
    )
    assert (texts(track), codes(track)) == (SPOKEN.split()[:8], [])
    assert not moving(track, track.turns[1].start + 0.1, track.duration)


@pytest.mark.parametrize(
    ("spoken", "label", "warnings"), [("Pop a few", "Pop a few:", []), ("Pop", "Pop:", ["label-spoken"])]
)
def test_a_label_that_is_heard_is_speech(demo_line, spoken, label, warnings):
    text = SPOKEN.replace(spoken, f"\n{label}")
    track = lipsync_addon.analyze(demo_line, f"ANNA: {text}", speaker="Anna")
    assert (texts(track), codes(track)) == (text.split(), warnings)
    assert [turn.speaker for turn in track.turns] == ["ANNA"]


def test_a_line_that_is_not_found_is_not_said_by_the_speaker_before(demo_line):
    text = "ANNA: Hello! Pop a few words in my mouth.\nBEN: Каждый охотник."
    track = lipsync_addon.analyze(demo_line, text, speaker="Anna")
    assert "turn-guessed" in codes(track) and [turn.speaker for turn in track.turns] == ["ANNA", "BEN"]
    assert moving(track, 0, 2) and not moving(track, track.duration - 1.2, track.duration)


def test_a_speaker_who_cannot_be_found_is_reported(demo_line):
    track = lipsync_addon.analyze(demo_line, "ANNA: Seven green kettles\nBEN: Stations", speaker="Ben")
    assert codes(track) == ["text-unused", "speaker-not-found"]
    assert track.phones == lipsync_addon.analyze(demo_line).phones


def test_one_channel_can_be_heard_alone(speech, tmp_path):
    quiet, half = np.zeros(len(speech)), len(speech) / RATE
    soundfile.write(
        path := tmp_path / "two.wav", np.column_stack([[*speech, *quiet], [*quiet, *speech]]), RATE
    )
    for channel, halves in (
        ("left", [True, False]),
        ("RIGHT", [False, True]),
        (2, [False, True]),
        (None, [True, True]),
    ):
        track = lipsync_addon.analyze(path, channel=channel)
        assert [moving(track, 0, half - 0.1), moving(track, half + 0.1, 2 * half)] == halves


@pytest.mark.parametrize(
    ("index", "shift"), [(0, 0.1), (1, -0.1), (1, 0.05), (12, -0.06), (12, 0.08), (12, 9), (12, -9)]
)
def test_retiming_a_word_moves_its_phones_and_nothing_else(line, index, shift):
    word = line.words[index]
    moved = with_word_start(line.analysis, index, word.start + shift)
    start = moved.words[index].start
    assert start == pytest.approx(word.start + shift) or abs(shift) > 1
    assert all(first < last for first, last, _ in (*moved.words, *moved.phones))
    assert [phone.start for phone in moved.phones] == [0, *(phone.end for phone in moved.phones[:-1])]
    assert moved.words[index + 1 :] == line.words[index + 1 :]
    assert moved.phones[-4:] == line.phones[-4:]
    first_phone = min(line.phones, key=lambda phone: abs(phone.start - word.start))
    assert any(abs(phone.start - start) < 0.04 and phone.name == first_phone.name for phone in moved.phones)


def test_japanese_with_kanji_is_used(shared):
    sounds = sorted((shared / "speech/eval/ja").glob("*.flac"))[:20]
    tracks = [lipsync_addon.analyze(path, path.with_suffix(".txt").read_text("utf-8")) for path in sounds]
    assert len([track for track in tracks if track.words]) >= 18


@pytest.mark.parametrize(
    "saved",
    [
        "Word: pronunciation\nSiobhan: shivawn\n",
        "Names for act 1\n\nWord,Sounds like\nSiobhan,shivawn\n,\n",
        'sep=;\r\nNote;Pronunciation;Word\r\n"Irish; rare";shivawn;Siobhan\r\n',
        "\tword\tphonemes\tby\n\tSiobhan\tshivawn\tAnna\n",
    ],
)
def test_pronunciations_are_found_in_a_spreadsheet_by_its_header(saved):
    assert corrections.read(saved) == {"siobhan": "shivawn"}
    assert corrections.read(corrections.used_by("Hello, Siobhan", saved)) == {"siobhan": "shivawn"}
