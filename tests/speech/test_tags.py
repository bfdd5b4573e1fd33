"""Tags in a transcript become directions on the words that are heard."""

import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon.dialog import passages
from lipsync_addon.directions import Direction, tag_of
from lipsync_addon.speech.transcript import tag_timing
from lipsync_addon.speech.transcript.script import Reader
from lipsync_addon.speech.transcript.timing import PlacedWord

SPOKEN = "Hello! Pop a few words in my mouth, and my lips will move for you."


def shown(directions, words):
    """Each direction as its tag and the words that it is on."""
    texts = [*(word[2] for word in words), "END"]
    return [
        " ".join(
            [tag_of(each), *(texts[index] for index in (each.word, each.last_word) if index is not None)]
        )
        for each in directions
    ]


def as_if_heard(text, language="en"):
    """The words, directions and warnings of a text, if all of its words but the asides are heard."""
    warnings = []
    found = passages.read(text, warnings)
    script = list(Reader(language, {}).words(found))
    placed = [
        PlacedWord(10 * n, 10 * n + 10, word.text, word.passage, False, n)
        for n, word in enumerate(script)
        if not word.is_optional
    ]
    words = [word.in_seconds() for word in placed]
    directions = shown(tag_timing.directions(found, script, placed), words)
    return " ".join(word.text for word in words), directions, warnings


@pytest.mark.parametrize(
    ("text", "words", "directions"),
    [
        (
            "[smile]Soon[/smile], it is *strong*.",
            "Soon, it is strong.",
            ["[smile] Soon, Soon,", "[stress] strong."],
        ),
        ("[no blink]I [shake]never did.[/no blink]", "I never did.", ["[no blink] I did.", "[shake] never"]),
        ("Go.[nod]Now [Ben: nod]", "Go. Now", ["[nod] Now", "[Ben: nod] END"]),
        ("[Ben: nod] Go", "Go", ["[Ben: nod] Go"]),
        ("“[look Ben]Go [/look]now”", "“Go now”", ["[look Ben] “Go “Go"]),
        ("ANNA (angrily): Go (sighs, smiling) now", "Go now", ["[angry] Go", "[sigh] now", "[smile] now"]),
        ("ANNA: (to Ben) Go\nBEN: (waves) No", "Go No", ["[look Ben] Go"]),
        (
            "*sighs* Go *door slams* **not yet**.",
            "Go not yet.",
            ["[sigh] Go", "[stress] not", "[stress] yet."],
        ),
        ("*seufzt* Un*believ*able, f**k", "Unbelievable, f**k", ["[stress] Unbelievable,"]),
        ("[music] [angry 0,5, pout]Go", "Go", ["[music] Go", "[angry 0.5] Go", "[pout] Go"]),
        ("[sad]", "", ["[sad]"]),
    ],
)
def test_tags_leave_the_words_and_land_on_them(text, words, directions):
    assert as_if_heard(text) == (words, directions, [])


def test_a_tag_does_not_change_how_japanese_is_read():
    text = "明日[うなずく]東京へ行き[smile]ました[/smile]。*本当*です（笑）"
    words, directions, _ = as_if_heard(text, "ja")
    assert words == as_if_heard("明日東京へ行きました。本当です", "ja")[0]
    assert directions == [
        "[nod] 東京",
        "[smile] 行きました。 行きました。",
        "[stress] 本当です",
        "[laugh] END",
    ]


@pytest.mark.parametrize(
    ("fault", "code", "directions"),
    [
        ("[angry 7]stay", "tag-amount", ["[angry] stay"]),
        ("[no blink]stay", "span-unclosed", ["[no blink] stay here"]),
        ("stay[/smile]", "span-unopened", []),
        ("[angry 0.7 stay", "tag-unclosed", ["[angry 0.7] stay"]),
        ("[stay", "tag-unclosed", []),
        ("*stay", "stress-unclosed", []),
        ("[look]stay", "tag-invalid", []),
    ],
)
def test_a_fault_is_named_with_its_word_and_the_rest_is_used(fault, code, directions):
    words, found, (warning,) = as_if_heard(f"[nod]Please {fault} [wink]here")
    assert (words, found) == ("Please stay here", ["[nod] Please", *directions, "[wink] here"])
    assert warning.code == code and '"stay"' in warning


def test_tags_change_nothing_that_is_heard(demo_line):
    plain = lipsync_addon.analyze(demo_line, SPOKEN)
    text = SPOKEN.replace("Pop a", "[nod]Pop *a*").replace("lips", "[smile]*lips*") + "[/smile]"
    track = lipsync_addon.analyze(demo_line, text)
    assert (track.words, track.phones, track.warnings) == (plain.words, plain.phones, ())
    expected = ["[nod] Pop", "[stress] a", "[smile] lips you.", "[stress] lips"]
    assert shown(track.analysis.directions, track.words) == expected


def test_a_tag_on_a_word_that_is_not_spoken_moves_but_not_from_another_scene(demo_line):
    other = "Seven green kettles [wink]stood idle near the station clock, waiting until Christian came. " * 9
    track = lipsync_addon.analyze(demo_line, other + SPOKEN.replace("and", "[nod](turning round) and"))
    assert shown(track.analysis.directions, track.words) == ["[nod] and"]


def test_each_speaker_gets_their_own_directions(demo_line):
    text = "ANNA: [sad]Hello! Pop a few words [Ben: nod]in my mouth, [wink]\n"
    text += "BEN: and my [smile]lips will move for you."
    anna, ben = (lipsync_addon.analyze(demo_line, text, speaker=name) for name in ("Anna", "Ben"))
    assert shown(anna.analysis.directions, anna.words) == ["[sad] Hello!", "[Ben: nod] in", "[wink] END"]
    assert shown(ben.analysis.directions, ben.words) == ["[nod]", "[smile] lips"]
    assert ben.analysis.directions[0] == Direction("nod", offset=anna.words[5].start)
    assert anna.turns == ben.turns
    assert anna.turns == (
        (anna.words[0].start, anna.words[-1].end, "ANNA"),
        (ben.words[0].start, ben.words[-1].end, "BEN"),
    )


def test_a_translated_subtitle_directs_by_its_times(speech, tmp_path):
    soundfile.write(path := tmp_path / "late.wav", np.concatenate([np.zeros(48_000), speech]), 48_000)
    track = lipsync_addon.analyze(path, "00:01,000 --> 00:05,000\n[sad]Tschüss, [smile]Kirsche[/smile]")
    assert track.words == ()
    assert track.analysis.directions == (Direction("sad", offset=1), Direction("smile", offset=3, length=2))


def test_a_text_of_tags_alone_directs_the_line(demo_line):
    track = lipsync_addon.analyze(demo_line, "[angry]")
    assert (track.analysis.directions, track.warnings) == ((Direction("angry"),), ())
