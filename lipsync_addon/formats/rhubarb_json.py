"""Rhubarb Lip Sync's JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..errors import refusal
from ..notices import Notice
from ..track import Track
from . import cue_list
from .options import FileOptions


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    cues = cue_list.rounded(track)
    rows = ",\n".join(
        f'    {{ "start": {start:.2f}, "end": {end:.2f}, "value": "{shape}" }}' for start, end, shape in cues
    )
    metadata = f'    "soundFile": {json.dumps(track.sound_file)},\n    "duration": {cues[-1][1]:.2f}'
    yield f'{{\n  "metadata": {{\n{metadata}\n  }},\n  "mouthCues": [\n{rows}\n  ]\n}}\n'.encode()


def parse(text: str, options: FileOptions) -> Track:
    try:
        content = json.loads(text, parse_int=float, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise refusal(
            "json-invalid",
            "line {line}, column {column}: not valid JSON: {cause}",
            line=error.lineno,
            column=error.colno,
            cause=error.msg,
        ) from None
    except RecursionError:
        raise refusal("json-too-deep", "not Rhubarb JSON: it is nested too deeply") from None
    if isinstance(content, list) and content and isinstance(content[0], dict) and "start" in content[0]:
        content = {"mouthcues": content}  # web apps often keep the list alone
    if not isinstance(content, dict) or not isinstance(content.get("mouthcues"), list):
        raise refusal("json-no-cues", "not Rhubarb JSON: it has no list named mouthCues")
    metadata = content.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise refusal("json-metadata", "metadata must be an object with the duration")
    cues = [_cue(item, cue_list.cue_place(number)) for number, item in enumerate(content["mouthcues"], 1)]
    return cue_list.track_of_cues(cues, metadata.get("duration"), metadata.get("soundfile"), [])


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    content: dict[str, object] = {}
    for key, value in pairs:
        if key.lower() in content:
            raise refusal("json-key-repeated", "an object has the key {key!r} twice", key=key[:40])
        content[key.lower()] = value
    return content


def _cue(item: object, place: Notice) -> cue_list.Found:
    if not isinstance(item, dict):
        raise refusal("json-cue", "{place}: it must be an object with start, end and value", place=place)
    return cue_list.found(place, item.get("start"), item.get("end"), item.get("value"))
