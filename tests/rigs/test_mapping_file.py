import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon import LipSyncError
from lipsync_addon.rigs import Mapping, detect, read_mapping, write_mapping

FIELDS = st.sampled_from(
    ["rig", "visemes", "shapes", "jaw_bone", "jaw_degrees", "aa", "E", "lipsync_mapping"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "карта 口.json"


def test_a_round_trip(path, arkit_keys):
    mapping = replace(detect({"Head": arkit_keys}, ["CC_Base_JawRoot"]), shapes={"E": (('"あ"\\', -0.25),)})
    write_mapping(mapping, path)
    assert read_mapping(path) == mapping


def test_a_key_listed_twice_keeps_its_whole_weight(path):
    write_mapping(Mapping.of_rows([("aa", "jaw", 0.25), ("aa", "jaw", 0.5), ("O", "", 1)]), path)
    assert read_mapping(path).visemes == {"aa": (("jaw", 0.75),)}


def test_a_file_typed_in_notepad_with_lists_of_keys(path):
    path.write_bytes(b'\xef\xbb\xbf{"Lipsync_Mapping": 1,\r\n"Shapes": {"d": ["Jaw", "Lips"]}}\r\n\r\n')
    assert read_mapping(path).shapes == {"D": (("Jaw", 1), ("Lips", 1))}


def test_the_manuals_example_is_a_mapping(root, path):
    manual = (root / "docs" / "rigs.md").read_text(encoding="utf-8")
    path.write_text(manual.split("```json")[1].split("```")[0], encoding="utf-8")
    assert read_mapping(path).jaw_bone == "Jaw"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (b"", "names no shape key"),
        (b",\n}", "line [12]: not valid JSON"),
        (b', "viseme": {}', "unknown name 'viseme'"),
        (b', "visemes": {"ah": ["a"]}', "visemes has the unknown name 'ah'"),
        (b', "visemes": {"aa": ["a"], "AA": ["b"]}', "'aa' is given twice"),
        (b', "visemes": {"aa": {"a": 1, "a": 0}}', "'a' is given twice"),
        (b', "visemes": {"aa": "a"}', "visemes.aa must be like"),
        (b', "shapes": {"D": {"a": NaN}}', "weight of 'a' in shapes.D must be a number"),
        (b', "shapes": {"D": {"a": 100}}', "from -10 to 10"),
        (b', "shapes": {"D": {"a": "0,5"}}', "must be a number"),
        (b', "shapes": {"D": ["\x82\xa0"]}', "Save the file again as UTF-8"),
        (b', "jaw_bone": 3', "jaw_bone must be a name"),
        pytest.param(b', "rig": ' + b"[" * 200_000, "nested too deeply|not valid JSON", id="deep"),
        pytest.param(b" " * 2**21, "larger than the limit", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(path, fields, cause):
    path.write_bytes(b'{"lipsync_mapping": 1' + fields + b"}")
    with pytest.raises(LipSyncError, match=f"{path.name}: .*({cause})"):
        read_mapping(path)


@pytest.mark.parametrize(
    ("text", "cause"), [('{"lipsync_mapping": 4, "new": 0}', "newer"), ('{"mouthCues": []}', "not a mapping")]
)
def test_another_kind_of_file_is_refused(path, text, cause):
    path.write_text(text)
    with pytest.raises(LipSyncError, match=cause):
        read_mapping(path)


@given(st.dictionaries(FIELDS, JSON, max_size=3))
def test_any_json_is_refused_or_can_be_saved_again(path, fields):
    path.write_text(json.dumps({"lipsync_mapping": 1, **fields}))
    try:
        mapping = read_mapping(path)
    except LipSyncError as error:
        assert path.name in str(error)
    else:
        write_mapping(mapping, path)
        assert read_mapping(path).matched == mapping.matched
