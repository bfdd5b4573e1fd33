"""Mappings as JSON files that people may also write by hand."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from ..errors import LipSyncError, refusal
from ..files import read_text, write_bytes
from ..notices import Notice, quoted
from ..track import SHAPES, VISEMES
from .mapping import EXPRESSIONS, HEAVIEST, JAW_DEGREES, Mapping, Mix, weight_table

MARK, VERSION = "lipsync_mapping", 3
WIDEST_DEGREES = 90.0
_FIELDS = (MARK, "rig", "visemes", "shapes", "jaw_bone", "jaw_degrees", "switched", "face")


def write_mapping(mapping: Mapping, path: Path) -> None:
    """Write a mapping file whole or not at all. Raises `LipSyncError` if it cannot."""
    fields = {
        MARK: 3 if mapping.face else 2 if mapping.switched else 1,  # the earliest that has all its fields
        "rig": mapping.rig,
        "visemes": _written(mapping.visemes),
        "shapes": _written(mapping.shapes),
        "jaw_bone": mapping.jaw_bone,
        "jaw_degrees": round(mapping.jaw_degrees, 4),
    }
    if mapping.switched:
        fields["switched"] = True
    if mapping.face:
        fields["face"] = _written(mapping.face)
    write_bytes(Path(path), [json.dumps(fields, indent=2, ensure_ascii=False).encode(), b"\n"])


def read_mapping(path: Path) -> Mapping:
    """Read a mapping file. Raises `LipSyncError`, with the place and the cause, if it is not a good one."""
    text = read_text(Path(path), largest_mb=1)
    try:
        return _mapping(json.loads(text, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        raise refusal(
            "mapping-invalid-json",
            "{path}: line {line}: not valid JSON: {cause}",
            path=path,
            line=error.lineno,
            cause=error.msg,
        ) from error
    except RecursionError as error:
        raise refusal(
            "mapping-too-deep", "{path}: not a mapping file: it is nested too deeply", path=path
        ) from error
    except ValueError as error:  # a number of thousands of digits
        raise LipSyncError(quoted(error).about(path)) from error
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(path)) from None


def _written(mixes: dict[str, Mix]) -> dict[str, dict[str, float]]:
    """A key that a list has twice is written once, with the sum of its weights."""
    return {
        name: {key: round(float(weights[0]), 4) for key, weights in weight_table(mixes, [name]).items()}
        for name in mixes
    }


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for name, value in pairs:
        if name in fields:
            raise refusal("mapping-repeated", "{name!r} is given twice in one place. Keep one", name=name)
        fields[name] = value
    return fields


def _mapping(document: object) -> Mapping:
    if not isinstance(document, dict) or MARK not in map(str.lower, document):
        raise refusal("mapping-no-mark", 'not a mapping file: it has no "{mark}" field', mark=MARK)
    version = next(value for name, value in document.items() if name.lower() == MARK)
    if isinstance(version, int) and version > VERSION:
        raise refusal(
            "mapping-newer",
            "a mapping of version {version}, made by a newer Lip Sync. Update the add-on",
            version=version,
        )
    if version not in range(1, VERSION + 1):
        raise refusal("mapping-version", '"{mark}" must be from 1 to {version}', mark=MARK, version=VERSION)
    fields = _named(document, _FIELDS, Notice("place-file", "the file"))
    mapping = Mapping(
        _text(fields.get("rig", "Custom"), "rig"),
        _mixes(fields.get("visemes", {}), VISEMES, "visemes"),
        _mixes(fields.get("shapes", {}), SHAPES, "shapes"),
        _text(fields.get("jaw_bone", ""), "jaw_bone"),
        _number(fields.get("jaw_degrees", JAW_DEGREES), WIDEST_DEGREES, "jaw_degrees"),
        switched=_truth(fields.get("switched", False), "switched"),
        face=_mixes(fields.get("face", {}), EXPRESSIONS, "face"),
    )
    if not mapping:
        raise refusal("mapping-empty", "the mapping names no shape key and no jaw bone")
    return mapping


def _named(value: object, names: Sequence[str], place: str) -> dict[str, object]:
    """An object's fields under their proper `names`, whatever their case."""
    if not isinstance(value, dict):
        raise refusal(
            "mapping-not-object",
            "{place} must be an object with any of {names}",
            place=place,
            names=", ".join(names),
        )
    proper = {name.lower(): name for name in names}
    for name in value:
        if name.lower() not in proper:
            raise refusal(
                "mapping-unknown-name",
                "{place} has the unknown name {name!r}. Use {names}",
                place=place,
                name=name,
                names=", ".join(names),
            )
    return _without_repeats([(proper[name.lower()], field) for name, field in value.items()])


def _mixes(value: object, names: Sequence[str], place: str) -> dict[str, Mix]:
    given = _named(value, names, place)
    return {name: _mix(given[name], f"{place}.{name}") for name in names if name in given}


def _mix(value: object, place: str) -> Mix:
    each_key = Notice("place-each-key", "each name in {place}", place=place)
    if isinstance(value, list):  # the web player's form: keys at full weight
        return tuple((_text(key, each_key), 1.0) for key in value)
    if not isinstance(value, dict):
        raise refusal(
            "mapping-not-mix", '{place} must be like {{"shape key": 0.5}} or ["shape key"]', place=place
        )
    return tuple((_text(key, each_key), _weight(weight, key, place)) for key, weight in value.items())


def _weight(value: object, key: str, place: str) -> float:
    return _number(
        value, HEAVIEST, Notice("place-weight", "the weight of {key!r} in {place}", key=key, place=place)
    )


def _text(value: object, place: str) -> str:
    if not isinstance(value, str):
        raise refusal("mapping-not-name", "{place} must be a name in quotes", place=place)
    if any(letter == "\ufffd" or "\ud800" <= letter <= "\udfff" for letter in value):
        raise refusal(
            "mapping-not-utf8", "{place} must be UTF-8 text. Save the file again as UTF-8", place=place
        )
    return value


def _truth(value: object, place: str) -> bool:
    if not isinstance(value, bool):
        raise refusal("mapping-not-truth", "{place} must be true or false", place=place)
    return value


def _number(value: object, limit: float, place: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not -limit <= value <= limit:
        raise refusal(
            "mapping-not-number",
            "{place} must be a number from {lowest:g} to {limit:g}",
            place=place,
            lowest=-limit,
            limit=limit,
        )
    return float(value)
