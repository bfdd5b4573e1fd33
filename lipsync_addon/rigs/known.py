"""The rigs that are known by the names of their controls."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..track import SHAPES, VISEMES, VOWELS
from . import arkit
from .mapping import JAW_DEGREES, JAW_ONLY

Mixes = dict[str, dict[str, float]]  # viseme: {key: weight}; "|" stands between a key's spellings


class Rig(NamedTuple):
    name: str
    mixes: Mixes
    least: int  # how many of its keys an avatar must have
    jaw_degrees: float = 0  # if its keys leave the opening to a jaw bone
    by_shape: bool = False  # whether `mixes` are of Rhubarb's shapes
    cased: bool = False  # whether s and S are two names
    optional: tuple[str, ...] = ()  # keys that few such rigs have, and so are not missed
    teeth_prefixes: tuple[str, ...] = ()  # under which its teeth have the same shape keys


def _one_each(prefix: str, keys: str, visemes: tuple[str, ...] = VISEMES) -> Mixes:
    """One key for each viseme, in their order; "-" where there is none."""
    return {
        viseme: {"|".join(start + end for start in prefix.split("|") for end in key.split("|")): 1.0}
        for viseme, key in zip(visemes, keys.split(), strict=True)
        if key != "-"
    }


def _jaw_alone(key: str, weight: float) -> Mixes:
    return {viseme: {key: round(opening * weight, 2)} for viseme, opening in OPENING.items()}


def _reallusion(prefix: str) -> Mixes:
    return {viseme: {prefix + key: weight for key, weight in mix.items()} for viseme, mix in _PAIRS.items()}


def _with_short_sides(key: str) -> str:
    """ARKit's mouthDimpleLeft is also spelled mouthDimple_L."""
    short = key.replace("Left", "_L").replace("Right", "_R")
    return key if short == key else f"{key}|{short}"


# How far each viseme opens a mouth that has nothing but a jaw.
OPENING = {"FF": 0.15, "TH": 0.55, "DD": 0.7, "kk": 0.85, "CH": 0.45, "SS": 0.3, "nn": 0.75, "RR": 0.65}
OPENING |= {"aa": 1.0, "E": 0.7, "I": 0.5, "O": 1.1, "U": 0.4}
OPENINGS = np.array([OPENING.get(viseme, 0) for viseme in VISEMES], np.float32)

VISEME_OF_SHAPE = dict(zip(SHAPES, ("sil", "PP", "kk", "E", "aa", "O", "U", "FF", "TH"), strict=True))

# What shows a viseme that an avatar has no key for.
STAND_INS = {
    "FF": ("SS", "DD"),
    "TH": ("DD", "nn", "kk"),
    "DD": ("nn", "kk", "SS"),
    "kk": ("DD", "nn", "SS"),
    "CH": ("SS", "DD"),
    "SS": ("CH", "DD"),
    "nn": ("DD", "kk", "SS"),
    "RR": ("CH", "DD"),
    "aa": ("E", "O"),
    "E": ("I", "aa"),
    "I": ("E", "aa"),
    "O": ("U", "aa"),
    "U": ("O", "aa"),
}
# Failing that, a vowel's key at a lower weight; and for Rhubarb's shapes, another shape's.
FAINT_STAND_INS = {
    "FF": (("PP", 0.5),),
    "CH": (("U", 0.6), ("I", 0.7)),
    "SS": (("I", 0.6),),
    "RR": (("U", 0.8),),
    **dict.fromkeys(("TH", "DD", "kk", "nn"), (("I", 1.0),)),
}
SHAPE_STAND_INS = {
    "B": (("C", 0.4), ("D", 0.25)),
    "C": (("D", 0.6), ("B", 1.0)),
    "D": (("C", 1.0), ("E", 1.0)),
    "E": (("F", 0.8), ("C", 0.7), ("D", 0.5)),
    "F": (("E", 0.8), ("B", 1.0), ("D", 0.25)),
    "G": (("B", 0.6), ("A", 0.5)),
    "H": (("C", 1.0), ("D", 0.6)),
}

# What a set of drawings or poses may call its mouth at rest and its shut lips, whatever its convention.
AT_REST = "rest|sil|silence|silent|neutral|idle|default|normal|X"
SHUT = "MBP|closed|close|shut|M|N|ん|閉じ"

# Reallusion's V_Open only shapes the lips of an open mouth, whatever keys the avatar speaks with.
REALLUSION_JAW = "CC_Base_JawRoot"
JAW_BONES = (REALLUSION_JAW, "lowerJaw", "MJaw", "jaw_master", "jaw", "あご", "顎")

_OCULUS = "sil PP FF TH DD kk CH SS nn RR aa E|ee I|ih O|oh U|ou"
_MICROSOFT = (
    "sil_00 p_b_m_21 f_v_18 th_dh_17 d_t_n_19 k_g_ng_20 sh_ch_jh_zh_16 s_z_15 l_14 r_13"
    " aa_02 ey_eh_uh_04 y_iy_ih_ix_06 ow_08 w_uw_07"
)
_ROCKETBOX = "00_Sil 01_PP 02_FF 03_TH 04_DD 05_KK 06_CH 07_SS 08_nn 09_RR 10_aa 11_E 12_I 13_O 14_U"
_DIRECT = "- B_M_P F_V TH T_L_D_N K_G_H_NG Ch_J S_Z T_L_D_N R Ah EE IH Oh W_OO"
_DAZ = "- M F TH T K SH S L ER AA EH IY OW UW"
_VALID = "- - FV_h TD_I_h TD_I_h KG_h SH_CH_h S_h TD_I_h Ax_E_h AE_AA_h H_EST_h TD_I_h UH_OO_h UW_U_h"
_PAIRS = {
    "PP": {"Explosive": 1.0},
    "FF": {"Dental_Lip": 1.0},
    "TH": {"Lip_Open": 0.6, "Tongue_Out": 0.8},
    "DD": {"Lip_Open": 1.0},
    "kk": {"Lip_Open": 1.0},
    "CH": {"Affricate": 1.0},
    "SS": {"Wide": 0.5, "Lip_Open": 0.5},
    "nn": {"Lip_Open": 1.0},
    "RR": {"Tight": 0.6},
    "aa": {"Open": 1.0},
    "E": {"Wide": 0.6, "Open": 0.4},
    "I": {"Wide": 0.7, "Lip_Open": 0.4},
    "O": {"Tight_O": 0.9, "Open": 0.7},
    "U": {"Tight_O": 1.0},
}
_ARKIT = {
    viseme: {_with_short_sides(key): weight for key, weight in mix.items()}
    for viseme, mix in arkit.MIXES.items()
}

# These two sets show each sound as it is spoken. Our weights are for keys that overstate consonants and O.
_BLAIR = {
    "sil": {"rest": 1.0},
    "PP": {"MBP|BMP|PBM|MPB|BPM|M|BM|MB|BP|PB": 1.0},
    "FF": {"FV|F": 1.0},
    "TH": {"TH": 1.8},
    "DD": {"etc|CDGKNRSThYZ|CDG|consonant": 2.0},
    "CH": {"CH|SH": 1.6},
    "SS": {"S|SS|SZ": 1.2},
    "nn": {"L": 2.0},
    "RR": {"WQ|QW|W|R": 1.5},
    "aa": {"AI|A|AA|AH": 1.0},
    "E": {"E|EH|EE": 1.0},
    "I": {"I|IH": 1.0},
    "O": {"O|OH|OO": 1.4},
    "U": {"U|UU|OO|OU": 1.0},
}
_POLLY = {
    "sil": {"sil": 1.0},
    "PP": {"p": 1.0},
    "FF": {"f": 1.2},
    "TH": {"T": 1.8},
    "DD": {"t": 2.5},
    "kk": {"k": 2.5},
    "CH": {"S": 1.8},
    "SS": {"s": 1.4},
    "nn": {"l": 2.5},
    "RR": {"r": 1.8},
    "aa": {"a": 1.0, "@": 0.15},
    "E": {"E": 0.7, "e": 0.45},
    "I": {"i": 1.2},
    "O": {"o": 0.9, "O": 0.8},
    "U": {"u": 1.2},
}

# Sets of mouth shapes. The one that explains the most names is taken, and of equals the first.
SETS = (
    Rig("Oculus visemes", _one_each("viseme_", _OCULUS), 5),
    Rig("VRChat", _one_each("vrc.v_", _OCULUS), 5),
    Rig("Rocketbox", _one_each("AA_VI_", _ROCKETBOX), 8),
    Rig("Oculus visemes", _one_each("", _OCULUS), 8),
    Rig("MPFB (Microsoft visemes)", _one_each("", _MICROSOFT), 8),
    Rig("Reallusion direct", _one_each("", _DIRECT), 8, JAW_DEGREES),
    Rig("Reallusion CC4", _reallusion("V_"), 5, JAW_DEGREES),
    Rig("Reallusion CC3", _reallusion(""), 5, JAW_DEGREES),
    Rig("Daz Genesis 8.1 or 9", _one_each("facs_ctrl_v|facs_bs_v", _DAZ), 7, JAW_DEGREES),
    # An export may or may not have baked the jaw into these keys. Half the turn looks right with both.
    Rig("Daz Genesis 3 or 8", _one_each("eCTRLv", _DAZ), 7, JAW_DEGREES / 2),
    Rig(
        "VALID",
        _one_each("", _VALID) | {"PP": {"MPB_Up_h": 1.0, "MPB_Down_h": 1.0}},
        7,
        teeth_prefixes=("t",),
    ),
    Rig("VRoid", _one_each("Fcl_MTH_", "A I U E O", VOWELS), 3),
    Rig("MMD", _one_each("", "あ い う え|えー お", VOWELS), 3),
    # As the Cats plugin translates them: い becomes Ch.
    Rig("MMD in English", _one_each("", "Ah Ch U E Oh", VOWELS), 5),
    Rig("VRM vowels", _one_each("", "aa|A ih|I ou|U ee|E oh|O", VOWELS), 4),
    Rig("Preston Blair", _BLAIR, 5, optional=("rest", "TH", "CH", "S", "I")),
    Rig("Rhubarb", _one_each("", " ".join(SHAPES), SHAPES), 6, by_shape=True, optional=("X", "G", "H")),
    Rig("Amazon Polly", _POLLY, 8, cased=True, optional=("sil", "l")),
)
# Without a set, the first of these that the avatar has.
MIXED = (Rig("ARKit", _ARKIT, 3), Rig("Oculus visemes", _one_each("viseme_|vrc.v_", _OCULUS), 3))
OPEN_AND_SHUT = Rig(
    "Open and shut",
    _one_each("", "half|mid|middle|ajar open|opened|talk|開き", ("B", "D")) | {"A": {SHUT: 1.0}},
    2,
    by_shape=True,
    optional=("half", "MBP"),
)
# Less plain names for the same, which count only where there is no jaw bone of a plain name.
OTHER_JAWS = (
    Rig(JAW_ONLY, _jaw_alone("openMouth|mouthOpen_h|mouthOpened", 1.2), 1),
    Rig(JAW_ONLY, _jaw_alone("jawDrop|openJaw|jawDown", 0.42), 1),
)
JAWS = (Rig(JAW_ONLY, _jaw_alone("mouthOpen", 1.2), 1), Rig(JAW_ONLY, _jaw_alone("jawOpen", 0.42), 1))
