"""Reading ASS, SSA, TTML and SAMI subtitles, with pysubs2."""

from __future__ import annotations

import html
import re
import warnings
from xml.etree import ElementTree

from ..errors import LipSyncError, refusal
from . import Passage
from .subtitles import voices

_SIGNS = {
    "ass": re.compile(
        r"(?im)^\s*(?:\[(?:Script Info|V4\+? Styles|Events)\]\s*$|Dialogue: ?(?:Marked=)?\d+,\d+:)"
    ),
    "ttml": re.compile(r"\A\s*<(?s:.{0,5000}?)(?<=<)(?:\w+:)?tt[\s>]"),
    "sami": re.compile(r"(?i)\A\s*<SAMI>"),
}
_TT, _METADATA, _PARAMETER = (
    f"{{http://www.w3.org/ns/ttml{part}}}" for part in ("", "#metadata", "#parameter")
)
_DRAFT_NAMESPACE = re.compile(r"http://www\.w3\.org/2006/\d\d/ttaf1")  # of .dfxp files
_ASS_FIELDS = re.compile(r"(?i)Format:\s*\w+,\s*Start,\s*End,\s*Style,\s*\w+(?:,\s*\w+){4},\s*Text")


def format_of(text: str) -> str | None:
    """Its name in pysubs2, whose own guess takes many a plain text for subtitles."""
    return next((name for name, sign in _SIGNS.items() if sign.search(text)), None)


def passages(text: str, format_name: str) -> list[Passage]:
    """The cues in order of time. Raises `LipSyncError` if the file is damaged."""
    import pysubs2  # slow to import, and seldom needed

    if format_name == "ass" and any(
        not _ASS_FIELDS.match(line) for line in re.findall(r"(?im)^Format:.{0,200}\bStart\b.*", text)
    ):
        raise _damaged(format_name, "Format:")  # pysubs2 would read other columns as the usual ten
    try:
        text = _simple_ttml(text) if format_name == "ttml" else _events_only(text, format_name)
        with warnings.catch_warnings(action="ignore"):  # about margins and styles, which we do not use
            events = pysubs2.SSAFile.from_string(text, format_name).get_text_events()
    except (ValueError, LookupError, ArithmeticError, RuntimeError, ElementTree.ParseError) as error:
        raise _damaged(format_name, str(error)[:80]) from None
    # One line may be drawn several times, in layers.
    cues = dict.fromkeys((max(0, each.start), each.end, each.name.strip(), each.plaintext) for each in events)
    return [
        Passage(words, speaker or name, (start / 1000, end / 1000) if start <= end else None)
        for start, end, name, cue in sorted(cues, key=lambda cue: cue[0])
        for speaker, words in voices(cue)
    ]


def _events_only(text: str, format_name: str) -> str:
    """A fault in a style must not cost the words."""
    if format_name != "ass":
        return text
    return "\n".join(re.findall(r"(?m)^[ \t]*Dialogue:.*", text.replace("Marked=", "")))


def _simple_ttml(text: str) -> str:
    """pysubs2 knows no speakers, nested divisions, durations, frames or ticks. This spells them out."""
    if "<!DOCTYPE" in text:  # its entities could expand without limit
        raise ValueError("DOCTYPE")
    root = ElementTree.fromstring(_DRAFT_NAMESPACE.sub(_TT.strip("{}"), text.strip()))
    names = {
        agent.get("{http://www.w3.org/XML/1998/namespace}id"): agent.findtext(f"{_METADATA}name", "").strip()
        for agent in root.iter(f"{_METADATA}agent")
    }
    simple = ElementTree.Element(f"{_TT}tt")
    division = ElementTree.SubElement(ElementTree.SubElement(simple, f"{_TT}body"), f"{_TT}div")

    def add(element: ElementTree.Element, origin: float, end: float, agents: str) -> None:
        begin = origin + _seconds(element.get("begin", "0s"), root)
        if "dur" in element.attrib:
            end = begin + _seconds(element.attrib["dur"], root)
        elif "end" in element.attrib:
            end = origin + _seconds(element.attrib["end"], root)
        if element.tag != f"{_TT}p":
            for child in element:
                add(child, begin, end, element.get(f"{_METADATA}agent", agents))
            return
        element.set(f"{_METADATA}agent", element.get(f"{_METADATA}agent", agents))
        for part in element.iter():
            if speaker := " & ".join(
                names.get(key) or key for key in part.get(f"{_METADATA}agent", "").split()
            ):
                part.text = f"<v {html.escape(speaker)}>{part.text or ''}"
        element.attrib = {"begin": f"{begin:.3f}s", "end": f"{end:.3f}s"}
        division.append(element)

    for body in root.iterfind(f"{_TT}body"):
        add(body, 0, 0, "")
    return ElementTree.tostring(simple, "unicode")


def _seconds(time: str, root: ElementTree.Element) -> float:
    """Any of TTML's times: 1.5s, 45f, 15000000t, 00:00:01.5 or 00:00:01:15."""
    faster, slower = map(float, root.get(f"{_PARAMETER}frameRateMultiplier", "1 1").split())
    fps = float(root.get(f"{_PARAMETER}frameRate", 30)) * faster / slower
    units = {"h": 3600, "ms": 0.001, "m": 60, "s": 1, "f": 1 / fps}
    units["t"] = 1 / float(root.get(f"{_PARAMETER}tickRate", 1))
    if found := re.fullmatch(r"([\d.]+)(h|ms|m|s|f|t)", time.strip()):
        return float(found[1]) * units[found[2]]
    parts = [float(part) for part in time.replace(",", ".").split(":")]
    frames = parts.pop() if len(parts) == 4 else 0
    return sum(part * 60**power for power, part in enumerate(reversed(parts))) + frames / fps


def _damaged(format_name: str, cause: str) -> LipSyncError:
    return refusal(
        "subtitles-damaged",
        "the {format} subtitles cannot be read ({cause}). Save them again, or as SRT",
        format=format_name.upper(),
        cause=cause,
    )
