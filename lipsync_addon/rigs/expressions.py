"""The controls that blink, look, raise brows and show moods on the rigs that are known, best first.

A `*` stands for both sides, and `|` stands between a control's spellings. Any prefix may come before.
"""

from __future__ import annotations

from ..motion import Layer

Expressions = dict[str, dict[str, float]]  # what the face does: {control: weight}

_BLINKS: tuple[Expressions, ...] = (
    {"lids": {"eyeBlink*": 1}, "wink": {"eyeBlinkLeft|eyeBlink_L": 1}},
    {
        "lids": {"eyesClosed|eyeClosed|Fcl_EYE_Close|まばたき|blink": 1},
        "wink": {"Fcl_EYE_Close_L|ウィンク|blinkLeft|blink_L|wink|winkLeft|wink_L": 1},
    },
    {"lids": {"eyesClosed*|blink*": 1}, "wink": {"eyesClosedLeft|eyesClosed_L|blinkLeft|blink_L": 1}},
)

# Left and right are the character's own.
_LOOKS: tuple[Expressions, ...] = (
    {
        "up": {"eyeLookUp*": 1},
        "down": {"eyeLookDown*": 1},
        "left": {"eyeLookOutLeft|eyeLookOut_L": 1, "eyeLookInRight|eyeLookIn_R": 1},
        "right": {"eyeLookInLeft|eyeLookIn_L": 1, "eyeLookOutRight|eyeLookOut_R": 1},
    },
    {way: {f"look{way}": 1} for way in ("up", "down", "left", "right")},  # eyesLookUp, and VRM's lookUp
)

_BROWS: tuple[Expressions, ...] = (
    {
        "raised": {"browInnerUp": 0.36, "browOuterUp*": 0.42},
        "happy": {"browInnerUp": 0.08, "browOuterUp*": 0.15},
        "laughter": {"browInnerUp": 0.25, "browOuterUp*": 0.1},
        "sad": {"browInnerUp": 0.95, "browDown*": 0.3},
        "angry": {"browDown*": 0.95},
        "afraid": {"browInnerUp": 0.9, "browOuterUp*": 0.2, "browDown*": 0.2},
        "surprised": {"browInnerUp": 0.7, "browOuterUp*": 0.8},
        "disgusted": {"browDown*": 0.65},
        "worried": {"browInnerUp": 0.9, "browDown*": 0.35},
        "confused": {
            "browDownLeft|browDown_L": 0.6,
            "browOuterUpRight|browOuterUp_R": 0.65,
            "browInnerUp": 0.45,
        },
        "bored": {"browInnerUp": 0.2},
        "knit": {"browDown*": 0.7, "browInnerUp": 0.15},
    },
    {
        "raised": {"BRW_Surprised|brows.Surprised": 0.9},
        "happy": {"BRW_Fun|brows.Fun": 0.7},
        "laughter": {"BRW_Joy|brows.Joy": 0.7},
        "sad": {"BRW_Sorrow|brows.Sorrow": 0.8},
        "angry": {"BRW_Angry|brows.Angry": 0.9},
        "afraid": {"BRW_Sorrow|brows.Sorrow": 0.7, "BRW_Surprised|brows.Surprised": 0.4},
        "surprised": {"BRW_Surprised|brows.Surprised": 0.8},
    },
    {
        "raised": {"上|眉上": 0.8},
        "happy": {"にこり": 0.7},
        "laughter": {"にこり": 0.9},
        "sad": {"困る": 0.8},
        "angry": {"怒り": 0.9},
        "afraid": {"困る": 0.7, "上|眉上": 0.4},
        "surprised": {"上|眉上": 0.8},
    },
    {"raised": {"browsUp|browUp": 0.8}, "surprised": {"browsUp|browUp": 0.8}},
    {"raised": {"browsUp*|browUp*": 0.8}, "surprised": {"browsUp*|browUp*": 0.8}},
)

_MOODS: tuple[Expressions, ...] = (
    {
        "happy": {"mouthSmile*": 0.5, "cheekSquint*": 0.35, "eyeSquint*": 0.3},
        "laughter": {"mouthSmile*": 0.75, "cheekSquint*": 0.6, "eyeSquint*": 0.75},
        "sad": {"mouthFrown*": 0.65, "eyeSquint*": 0.1},
        "angry": {"mouthFrown*": 0.35, "noseSneer*": 0.5, "eyeSquint*": 0.4},
        "afraid": {"eyeWide*": 0.7, "mouthStretch*": 0.35, "mouthFrown*": 0.25},
        "surprised": {"eyeWide*": 0.75},
        "disgusted": {"noseSneer*": 0.85, "mouthUpperUp*": 0.4, "mouthFrown*": 0.4, "eyeSquint*": 0.55},
        "worried": {"mouthFrown*": 0.38, "mouthStretch*": 0.12, "eyeWide*": 0.15},
        "confused": {"eyeSquint*": 0.4, "mouthFrown*": 0.2, "mouthLeft": 0.15},
        "bored": {"mouthFrown*": 0.18, "mouthRight": 0.1},
        "smile": {"mouthSmile*": 0.62, "cheekSquint*": 0.45, "eyeSquint*": 0.35},
        "frown": {"mouthFrown*": 0.5, "eyeSquint*": 0.25},
        "wide": {"eyeWide*": 0.8},
        "parted": {"mouthLowerDown*": 0.6, "mouthUpperUp*": 0.15},
        "pressed": {"mouthShrugLower": 0.35, "mouthFrown*": 0.12},
        "level": {"mouthFrown*": 1},
    },
    {
        "happy": {"MTH_Fun|mouth.Fun": 0.7, "EYE_Fun|blink.Fun": 0.4},
        "laughter": {"MTH_Fun|mouth.Fun": 0.9, "EYE_Joy|blink.Joy": 0.6},
        "sad": {"MTH_Angry|mouth.Angry": 0.35, "EYE_Sorrow|blink.Sorrow": 0.6},
        "angry": {"MTH_Angry|mouth.Angry": 0.6, "EYE_Angry|blink.Angry": 0.7},
        "afraid": {"MTH_Angry|mouth.Angry": 0.3, "EYE_Surprised|blink.Surprised": 0.6},
        "surprised": {"EYE_Surprised|blink.Surprised": 0.8},
    },
    {
        "happy": {"にやり|にっこり|口角上げ": 0.7, "笑い": 0.15},
        "laughter": {"にやり|にっこり|口角上げ": 0.9, "笑い": 0.7},
        "sad": {"口角下げ": 0.5, "じと目": 0.3},
        "angry": {"口角下げ": 0.4, "じと目": 0.5},
        "afraid": {"口角下げ": 0.3, "びっくり": 0.6},
        "surprised": {"びっくり": 0.8},
    },
    {  # VRM's presets, each of which is a whole face
        "happy": {"happy|joy": 0.45},
        "laughter": {"happy|joy": 0.8},
        "sad": {"sad|sorrow": 0.7},
        "angry": {"angry": 0.7},
        "afraid": {"sad|sorrow": 0.4, "surprised": 0.4},
        "surprised": {"surprised": 0.6},
    },
    {  # the VALID avatars
        "happy": {"LsmileClose_h": 0.8, "RsmileClose_h": 0.8},
        "laughter": {"LsmileClose_h": 1, "RsmileClose_h": 1},
        "sad": {"LmouthSad_h": 0.9, "RmouthSad_h": 0.9},
        "angry": {"LmouthSad_h": 0.45, "RmouthSad_h": 0.45, "Ldisgust_h": 0.45, "Rdisgust_h": 0.45},
        "afraid": {"LmouthSad_h": 0.5, "RmouthSad_h": 0.5},
        "disgusted": {"Ldisgust_h": 0.9, "Rdisgust_h": 0.9},
    },
    {"happy": {"smile": 0.5}, "laughter": {"smile": 0.8}},  # mouthSmile
)

# Where a set has no row for one of these, it is mixed from rows that the set has.
_STAND_INS = {
    "disgusted": {"angry": 0.6, "sad": 0.25},
    "worried": {"sad": 0.6, "afraid": 0.2},
    "confused": {"sad": 0.3, "surprised": 0.3},
    "bored": {"sad": 0.2},
}
_BROW_STAND_INS = {"knit": {"angry": 0.6}}
_MOOD_STAND_INS = {"smile": {"happy": 1.25}, "frown": {"sad": 0.6}}


def _completed(expressions: Expressions, gestures: Expressions) -> Expressions:
    completed = dict(expressions)
    for channel, stand_ins in (_STAND_INS | gestures).items():
        mix: dict[str, float] = {}
        for stand_in, share in stand_ins.items():
            for control, weight in expressions.get(stand_in, {}).items():
                mix[control] = mix.get(control, 0) + share * weight
        if mix:
            completed.setdefault(channel, mix)
    return completed


KNOWN = {
    Layer.BLINKS: _BLINKS,
    Layer.GAZE: _LOOKS,
    Layer.BROWS: tuple(_completed(each, _BROW_STAND_INS) for each in _BROWS),
    Layer.MOOD: tuple(_completed(each, _MOOD_STAND_INS) for each in _MOODS),
}
