"""IPA and ARPAbet to the phones that the analyser tells apart."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

Sound = tuple[str, ...]  # the phones that one place in a word may be; the first is the usual one
Pronunciation = tuple[Sound, ...]

# Our phones, and the IPA that each stands for. Where accents differ, the sound chooses.
_IPA = {
    "p": "p",
    "b": "b ɓ",
    "b|v|w": "β",
    "m": "m ɱ",
    "f": "f",
    "fu|f": "ɸ",
    "v": "v",
    "v|w": "ʋ",
    "th|s": "θ",
    "dh|d": "ð",
    "t": "t ʈ",
    "k|t|ch": "c",
    "d": "d ɖ ɗ",
    "g|d|jh": "ɟ",
    "n": "n ɲ ɳ",
    "l": "l ɫ ɭ ɬ",
    "l|y|jh": "ʎ",
    "s": "s",
    "z": "z dz",
    "ts": "ts",
    "sh": "ʃ ʂ ɕ s.",
    "zh": "ʒ ʐ ʑ",
    "ch": "tʃ tɕ tʂ ts.",
    "jh": "dʒ dʑ dʐ",
    "k": "k q",
    "g": "g ɡ ɢ",
    "g|hh": "ɣ",
    "ng": "ŋ",
    "ng|n|m": "ɴ",
    "hh": "h ɦ x χ ħ",
    "hh|sh": "ç",
    "hh|dx|r": "ʁ ʀ",
    "r": "ɹ ɻ",
    "dx|r|hh": "r ɾ ɽ",
    "w": "w ɥ ʍ ɰ",
    "y": "j",
    "y|jh": "ʝ",
    "a": "a ɑ",
    "a|ah": "ɐ ʌ ɜ",
    "ah|e": "ə ɤ ɘ",
    "ae|a": "æ",
    "aa|o": "ɒ",
    "e": "e ɛ",
    "i": "i",
    "ih|i": "ɪ ɨ ᵻ i.",
    "o": "o ɔ",
    "u": "u ʊ",
    "u|ih": "ɯ",
    "ue": "y ʏ ø œ ɶ",
    "ue|u|o": "ɵ ʉ",
    "er": "ɚ ɝ",
}
_ENGLISH = {"ay": "aɪ aj", "aw": "aʊ aw", "ey": "eɪ ej", "ow": "oʊ əʊ ow əw", "oy": "ɔɪ ɔj", "aa": "ɑ ɒ"}
_ENGLISH |= {"ah": "ʌ ɐ ə", "er": "ɜ", "eh": "ɛ e", "iy": "i", "ih": "ɪ ᵻ", "ao": "ɔ o", "uw": "u ʉ"}
_ENGLISH |= {"uh": "ʊ", "ae": "æ a", "t|d|dx": "ɾ", "t": "ʔ", "r": "r", "th": "θ"}
# Where eSpeak's signs are not quite IPA, or a language's accents differ. "" is no sound.
_BY_LANGUAGE = {
    "en": _ENGLISH,
    "ru": {"ih|i": "y"},
    "vi": {"ih|u": "y", "": "ɜ"},  # ɜ is the third tone
    "pl": {"w|v": "w"},  # also its sign for the word "w"
    "pt": {"i|ih": "y"},
    "de": {"dx|r|hh|a|ah": "ɾ r"},  # after a vowel it is one too
    "ko": {"o|ah|a": "ʌ", "p|b": "p ph", "t|d": "t th", "k|g": "k kh q", "ch|jh": "tɕ tʃh", "dx|l": "ɾ"},
    "cmn": {"": "ɜ", "p|b": "p", "p": "ph", "t|d": "t", "t": "th", "k|g": "k", "k": "kh", "ng": "nɡ"}
    | {"ch|jh": "tɕ ts.", "ch": "tɕh ts.h", "ts": "tsh", "r|zh": "ʐ", "ah|e": "o-", "ih|i|z": "i̪"},
    "yue": {"": "ɜ", "ng": "nɡ", "p": "ph", "t": "th", "k": "kh"},
}
_ARPABET = (
    "p b m f v th dh t d n l s z sh zh ch jh k g ng hh r w y aa ae ah ao aw ay eh er ey ih iy ow oy uh uw"
)
_NAMED = {name: name for name in f"{_ARPABET} dx ts fu a i u e o ue".split()}  # the last are our own
_NAMED |= {"ax": "ah", "axr": "er", "ix": "ih", "ux": "uw", "el": "l", "em": "m", "en": "n", "h": "hh"}


def from_ipa(text: str, language: str = "") -> Pronunciation:
    """Stress, tones and other marks are passed over."""
    table, pattern = _table(language)
    sounds = (
        table[sign] for sign in pattern.findall(unicodedata.normalize("NFD", text).replace("\u0361", ""))
    )
    return tuple(sound for sound in sounds if sound)


def from_name(name: str) -> str | None:
    """Our phone for one of ARPAbet's, in either case and with or without its stress."""
    return _NAMED.get(name.lower().rstrip("012"))


@cache
def _table(language: str) -> tuple[dict[str, Sound], re.Pattern[str]]:
    table = {
        unicodedata.normalize("NFD", sign): tuple(phones.split("|")) if phones else ()
        for signs_of in (_IPA, _BY_LANGUAGE.get(language, {}))
        for phones, signs in signs_of.items()
        for sign in signs.split()
    }
    return table, re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True))))
