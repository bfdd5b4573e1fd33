"""Every warning and error has a code, named values and a translation."""

import ast
import json
import pickle
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.errors import LipSyncError, refusal
from lipsync_addon.notices import Notice, few, quoted

PACKAGE = Path(lipsync_addon.__file__).parent
MACHINERY = (PACKAGE / "notices.py", PACKAGE / "errors.py")  # they pass on codes that others give
TREES = {
    path.relative_to(PACKAGE): ast.parse(path.read_text(encoding="utf-8"))
    for path in sorted(PACKAGE.rglob("*.py"))
    if path not in MACHINERY
}
JAPANESE = {
    text: translation
    for path in (PACKAGE / "blender/ui/ja_JP").glob("*.json")
    for text, translation in json.loads(path.read_bytes()).items()
}


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def calls(*names):
    """Each call of one of these, with its place in the source."""
    return [
        (f"{path}:{node.lineno}", node)
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and name_of(node.func) in names
    ]


def notices():
    found = [(place, *map(ast.literal_eval, call.args), call) for place, call in calls("Notice", "refusal")]
    assert len(found) > 100
    return found


def fields(template):
    return {(name, spec, conversion) for _, name, spec, conversion in Formatter().parse(template) if name}


def error_classes():
    classes = [node for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    names = {"LipSyncError"}
    while more := {cls.name for cls in classes if names & set(map(name_of, cls.bases))} - names:
        names |= more
    return names


def test_codes_and_templates_are_literals():
    for place, call in calls("Notice", "refusal"):
        assert [type(argument) for argument in call.args] == [ast.Constant] * 2, place
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", call.args[0].value), place


def test_the_fields_of_a_template_are_its_keywords():
    for place, _, template, call in notices():
        assert "{}" not in template, place
        assert {name for name, *_ in fields(template)} == {word.arg for word in call.keywords}, place


def test_a_code_has_one_template():
    templates = defaultdict(set)
    for _, code, template, _ in notices():
        templates[code].add(template)
    assert {code: texts for code, texts in templates.items() if len(texts) > 1} == {}


def test_every_template_is_translated_with_the_same_fields():
    templates = {template for _, _, template, _ in notices()}
    assert sorted(templates - set(JAPANESE)) == []
    assert [text for text in templates if fields(JAPANESE[text]) != fields(text)] == []


def test_no_error_is_made_from_a_bare_string():
    def is_bare(node):
        is_text = isinstance(node, ast.Call) and name_of(node.func) in ("str", "format", "join", "replace")
        return is_text or isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp)

    assert [place for place, call in calls(*error_classes()) if any(map(is_bare, call.args))] == []


@pytest.fixture
def nested():
    place = Notice("place-line", "line {number}", number=np.int64(7))
    return Notice("late", "{place}: {time:g} s is late", place=place, time=1.5).about(Path("a {b}.tsv"))


@pytest.mark.parametrize(
    "copied",
    [
        lambda notice: pickle.loads(pickle.dumps(notice)),
        lambda notice: pickle.loads(pickle.dumps(LipSyncError(notice))).notice,
        lambda notice: Notice.from_json(json.loads(json.dumps(notice.to_json()))),
    ],
    ids=["pickle", "pickled error", "json"],
)
def test_a_stored_notice_keeps_its_code_and_can_still_be_translated(nested, copied):
    copy = copied(nested)
    assert (copy, copy.code) == ("a {b}.tsv: line 7: 1.5 s is late", "late")
    words = {"line {number}": "{number} 行目", "{place}: {time:g} s is late": "{time:g} 秒は遅い ({place})"}
    assert copy.translated(lambda text: words.get(text, text)) == "a {b}.tsv: 1.5 秒は遅い (7 行目)"


def test_a_readers_error_is_translated_whole(tmp_path):
    path = tmp_path / "line.tsv"
    path.write_text("0\tX\n-1\tA\n")
    with pytest.raises(LipSyncError) as raised:
        lipsync_addon.read(path)
    assert raised.value.code == "time-range"
    japanese = raised.value.notice.translated(lambda text: JAPANESE.get(text, text))
    assert japanese.startswith(f"{path}: 2 行目")
    assert not re.search("[a-z]", japanese.removeprefix(str(path)))


def test_foreign_words_are_quoted_and_ours_are_not():
    assert LipSyncError("disk {full}").code == "quoted"
    assert quoted("disk {full}").translated(str) == "disk {full}"
    assert quoted(refusal("no-cues", "no cues").notice).code == "no-cues"


def test_a_long_list_of_names_is_cut_short():
    assert few("abcabde") == "a, b, c (+2)"
