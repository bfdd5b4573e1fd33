"""Japanese kana to their sounds, mora by mora."""

from __future__ import annotations

import re

from ...dialog.phonetics import Pronunciation, Sound

ROWS = {
    "": "あいうえお",
    "k": "かきくけこ",
    "g": "がぎぐげご",
    "s": "さしすせそ",
    "z": "ざじずぜぞ",
    "t": "たちつてと",
    "d": "だぢづでど",
    "n": "なにぬねの",
    "hh": "はひふへほ",
    "b": "ばびぶべぼ",
    "p": "ぱぴぷぺぽ",
    "m": "まみむめも",
    "y": "や　ゆ　よ",
    "dx": "らりるれろ",
    "w": "わ　　　　",
}
MORAE = {kana: (onset, "aiueo"[at]) for onset, row in ROWS.items() for at, kana in enumerate(row)}
MORAE |= {"し": ("sh", "i"), "じ": ("jh", "i"), "ち": ("ch", "i"), "ぢ": ("jh", "i"), "つ": ("ts", "u")}
MORAE |= {
    "づ": ("z", "u"),
    "ふ": ("fu", "u"),
    "ゔ": ("b", "u"),
    "を": ("", "o"),
    "ゐ": ("", "i"),
    "ゑ": ("", "e"),
}
MORAE |= {"は": ("hh|w", "a"), "へ": ("hh|e", "e")}  # as particles they are "wa" and "e"
SMALL = dict(zip("ぁぃぅぇぉゃゅょゎ", "aiueoauoa", strict=True))
LENGTHENED = {("o", "う"): "o|u", ("e", "い"): "e|i"}  # mostly one long vowel, but not across words
HIRAGANA = {code + 0x60: code for code in range(ord("ぁ"), ord("ゖ") + 1)}


def morae(text: str) -> list[Pronunciation]:
    """The sounds of a run of hiragana or katakana. っ and ー only lengthen a sound, so they add none."""
    words: list[Pronunciation] = []
    before = ""
    found = re.findall(f"(.)([{''.join(SMALL)}]?)", text.translate(HIRAGANA))
    for (kana, small), (after, _) in zip(found, [*found[1:], ("", "")], strict=True):
        if kana == "ん":
            words.append((("m",) if MORAE.get(after, ("",))[0] in ("p", "b", "m") else ("ng", "n"),))
            before = ""
        elif kana in MORAE:
            onset, vowel = MORAE[kana]
            if small:
                onset, vowel = onset or ("w" if kana == "う" else ""), SMALL[small]
            sounds: list[Sound] = [tuple(onset.split("|"))] if onset else []
            words.append((*sounds, tuple(LENGTHENED.get((before, kana + small), vowel).split("|"))))
            before = vowel
    return words
