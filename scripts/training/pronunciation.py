"""The sounds of a training text in any language, by eSpeak NG as Piper bundles it."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from piper.phonemize_espeak import EspeakPhonemizer

from lipsync_addon.speech.transcript import english, kana
from lipsync_addon.speech.transcript.alignment import Word

VOICES = {"en": "en-us", "zh-CN": "cmn", "zh-TW": "cmn", "zh-HK": "yue", "sv-SE": "sv"}
UNREAD = {"th", "ar"}  # eSpeak misreads Thai, and guesses the vowels that Arabic does not write

# Our phones, and the IPA that each stands for. Where dialects differ, the sound chooses.
IPA = {
    "p": "p",
    "b": "b ɓ β",
    "m": "m ɱ",
    "f": "f",
    "fu": "ɸ",
    "v": "v",
    "v|w": "ʋ",
    "th": "θ",
    "dh": "ð",
    "t": "t ʈ",
    "t|k|ch": "c",
    "d": "d ɖ ɗ",
    "d|g|jh": "ɟ",
    "n": "n ɲ ɳ",
    "l": "l ɫ ɭ ʎ ɬ",
    "s": "s",
    "z": "z dz",
    "ts": "ts",
    "sh": "ʃ ʂ ɕ s.",
    "zh": "ʒ ʐ ʑ",
    "ch": "tʃ tɕ tʂ ts.",
    "jh": "dʒ dʑ dʐ",
    "k": "k q",
    "g": "g ɡ ɣ ɢ",
    "ng": "ŋ",
    "hh": "h ɦ x χ ħ ç ʁ ʀ",
    "r": "ɹ ɻ",
    "dx": "r ɾ ɽ",
    "w": "w ɥ ʍ",
    "y": "j ʝ",
    "a": "a ɑ",
    "a|ah": "ɐ ʌ ɜ",
    "ah": "ə ɤ",
    "ae": "æ",
    "aa|o": "ɒ",
    "e": "e ɛ",
    "i": "i",
    "ih": "ɪ ɨ ᵻ i.",
    "o": "o ɔ",
    "u": "u ʊ ɯ",
    "ue": "y ʏ ø œ ɵ ʉ",
    "er": "ɚ ɝ",
}
ENGLISH_VOWELS = {"aɪ": "ay", "aʊ": "aw", "eɪ": "ey", "oʊ": "ow", "ɔɪ": "oy", "ɑ": "aa", "ʌ": "ah", "ɐ": "ah"}
ENGLISH_VOWELS |= {"ɜ": "er", "ɛ": "eh", "i": "iy", "ɔ": "ao", "o": "ao", "u": "uw", "ʊ": "uh", "ɾ": "t|d"}
PHONES_BY_SIGN = {sign: phones for phones, signs in IPA.items() for sign in signs.split()}


def words_of(text: str, language: str) -> list[Word]:
    if language == "ja":
        return kana.morae(text)
    if language in UNREAD:
        return []
    if language in ("ru", "vi"):  # eSpeak writes their unrounded ы and ư as y
        return _spoken(text, language, PHONES_BY_SIGN | {"y": "ih"})
    if language != "en":
        return _spoken(text, language, PHONES_BY_SIGN)
    words = []
    for token in re.findall(r"[\w']+", text.lower().replace("’", "'")):
        known = english.known(token)
        words += [known] if known else _spoken(token, language, PHONES_BY_SIGN | ENGLISH_VOWELS)
    return words


def _spoken(text: str, language: str, table: dict[str, str]) -> list[Word]:
    sentences = _espeak().phonemize(VOICES.get(language, language), text)
    signs = unicodedata.normalize("NFC", " ".join(map("".join, sentences)))
    if language.startswith(("zh", "vi")):  # ɜ is their third tone, and h after a stop is its breath
        signs = re.sub(r"ɜ|(?<=[ptkɕ.s])h", "", signs)
    signs = "".join(sign if sign in table else unicodedata.normalize("NFD", sign) for sign in signs)
    pattern = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    words = (tuple(tuple(table[s].split("|")) for s in re.findall(pattern, word)) for word in signs.split())
    return [word for word in words if word]


@cache
def _espeak() -> EspeakPhonemizer:
    return EspeakPhonemizer()
