"""Rhubarb Lip Sync's XML."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from ..errors import refusal
from ..notices import Notice
from ..track import Track
from . import cue_list, table
from .options import FileOptions

_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # even as &#1;
_MOST_TAGS = 1_000_000


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    cues = cue_list.rounded(track)
    name = html.escape(_FORBIDDEN.sub("\ufffd", track.sound_file), quote=False)
    name = name.replace("\r", "&#13;").replace("\n", "&#10;")
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        "<rhubarbResult>",
        "  <metadata>",
        f"    <soundFile>{name}</soundFile>",
        f"    <duration>{cues[-1][1]:.2f}</duration>",
        "  </metadata>",
        "  <mouthCues>",
        *(
            f'    <mouthCue start="{start:.2f}" end="{end:.2f}">{shape}</mouthCue>'
            for start, end, shape in cues
        ),
        "  </mouthCues>",
        "</rhubarbResult>\n",
    ]
    yield "\n".join(lines).encode()


def parse(text: str, options: FileOptions) -> Track:
    if "<!DOCTYPE" in text:  # entities could swell a tiny file to gigabytes, or pull in other files
        raise refusal("xml-doctype", "not Rhubarb XML: it has a DOCTYPE or entities, which are refused")
    if text.count("<") > _MOST_TAGS:
        raise refusal("xml-too-many-tags", "more than the limit of {limit:,} tags", limit=_MOST_TAGS)
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise refusal("xml-invalid", "not valid XML: {cause}", cause=str(error)) from None
    lists = root.findall("{*}mouthCues")
    if len(lists) != 1:
        raise refusal("xml-no-cues", "not Rhubarb XML: it must have one <mouthCues> inside <rhubarbResult>")
    cues = [_cue(element, cue_list.cue_place(number)) for number, element in enumerate(lists[0], 1)]
    duration, sound_file = (root.findtext(f"{{*}}metadata/{{*}}{tag}") for tag in ("duration", "soundFile"))
    return cue_list.track_of_cues(cues, duration or None, sound_file, [])


def _cue(element: ElementTree.Element, place: Notice) -> cue_list.Found:
    if len(element) or not element.tag.endswith("mouthCue"):
        raise refusal(
            "xml-cue",
            "{place}: {tag} is not a <mouthCue> that holds just a shape",
            place=place,
            tag=table.shown(element.tag),
        )
    return cue_list.found(place, element.get("start"), element.get("end"), element.text)
