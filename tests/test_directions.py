"""One tag to a direction, and back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon import LipSyncError, directions
from lipsync_addon.directions import Direction, parse, tag_of


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["[nod]", "NOD", " [ nods ] ", "(nodding)", "nods her head"], Direction("nod")),
        (
            ["[angry 0.7]", "Angry 0,7", "angry 70%", "[angry: .7]", "angry=0.7"],
            Direction("angry", amount=0.7),
        ),
        (["(angrily)", "[怒って]"], Direction("angry")),
        (["[excited]"], Direction("happy", amount=1.3)),
        (["slightly sad", "(sad 0.5)"], Direction("sad", amount=0.5)),
        (["[No Blink]", "no-blink", "no_blink"], Direction("no blink")),
        (["look Ben", "[looks at Ben]"], Direction("look", target="Ben")),
        (["[look CAMERA]", "look at the camera"], Direction("look", target="camera")),
        (["[look Speaker 2]"], Direction("look", target="Speaker 2")),
        (["[look Camera.001 0.5]"], Direction("look", amount=0.5, target="Camera.001")),
        (["[Ben: nod]", "Ben：nods"], Direction("nod", actor="Ben")),
        (["[Speaker 2: look away 2]"], Direction("look", amount=2, target="away", actor="Speaker 2")),
        (["[cheekPuff 0.5]"], Direction("own", amount=0.5, target="cheekPuff")),
        (["[Key 1]"], Direction("own", target="Key 1")),
    ],
)
def test_a_tag_is_read_in_each_of_its_forms(tags, expected):
    assert [parse(tag) for tag in [*tags, tag_of(expected)]] == [expected] * (len(tags) + 1)


@pytest.mark.parametrize(
    "tag",
    ["", "[]", "look", "[/smile]", "[nod][nod]", "angry 7", "nod -1", "nod nan", "sad 0.5.1", "pout 9.0"],
)
def test_a_bad_tag_is_refused(tag):
    with pytest.raises(LipSyncError) as caught:
        parse(tag)
    assert caught.value.code in ("tag-invalid", "tag-amount")


def test_every_alias_is_one_of_our_actions():
    assert {parse(alias).action for alias in directions.ALIASES} <= set(directions.ACTIONS)


@given(st.lists(st.sampled_from(["nod", "look", "Ben", "at", "away", "1", "0.5", *" :[]/%-"]), max_size=7))
def test_whatever_is_read_can_be_written(parts):
    try:
        direction = parse("".join(parts))
    except LipSyncError:
        return
    assert parse(tag_of(direction)) == direction


def test_a_characters_names_tell_an_amount_from_a_number_in_a_name():
    names = ["Key 2", "Pout", "E", "e"]
    found = [directions.among(parse(tag), names) for tag in ("key 2", "pout 2", "e", "pout 3", "frog")]
    assert [each and (each.target, each.amount) for each in found] == [
        ("Key 2", 1),
        ("Pout", 2),
        ("e", 1),
        None,
        None,
    ]


def test_one_notice_lists_unknown_tags_but_no_captions():
    tags = ["frog", "nod", "upbeat music", "♪", "00:12", "frog", "Key 1"]
    notice = directions.unknown_tags((parse(tag)._replace(word=0), [(0, 1, "Hop")]) for tag in tags)
    assert notice.endswith(': [frog] "Hop", [Key 1] "Hop"')
    assert directions.unknown_tags((parse(tag), ()) for tag in ("MUSIC", "pause")) is None
