"""Which languages a text may be in. Its letters and commonest words narrow them down for the sound."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from functools import cache

from ...errors import refusal
from . import espeak

# By the first word of a letter's Unicode name. The first is for a stray word in a text of another alphabet.
_BY_ALPHABET = {
    "LATIN": "en es fr de it pt-br pt pl tr nl id sv cs ro hu fi ca da nb hr sk vi",
    "CYRILLIC": "ru uk bg sr",
    "CJK": "cmn ja yue",
    "HIRAGANA": "ja",
    "HANGUL": "ko",
    "GREEK": "el",
    "ARABIC": "ar fa ur",
    "HEBREW": "he",
    "DEVANAGARI": "hi mr ne",
    "BENGALI": "bn",
    "TAMIL": "ta",
    "TELUGU": "te",
    "GEORGIAN": "ka",
    "ARMENIAN": "hy",
    "THAI": "th",
}
_KANA = ("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA")
# For languages that share an alphabet: the letters beyond those that all of them have, and common words.
_TRAITS = {
    "en": ("", "the and of to you is it that was he"),
    "es": ("áéíóúüñ", "el la que de y los no en es por"),
    "fr": ("àâçéèêëîïôœùûü", "le la les de et est je pas un vous"),
    "de": ("äöüß", "der die das und ist ich nicht ein zu sie"),
    "it": ("àèéìòù", "il di che la non è e un per sono"),
    "pt-br": ("áàâãçéêíóôõú", "o de que não e um os do é uma"),
    "pt": ("áàâãçéêíóôõú", "o de que não e um os do é uma"),
    "pl": ("ąćęłńóśźż", "nie się w i na to z że jest do"),
    "tr": ("çğıöşüâîû", "bir ve bu da de için ne çok ben mi"),
    "nl": ("éèëïóö", "de het een en van ik is niet dat je"),
    "id": ("", "yang dan di itu tidak ini saya dengan untuk aku"),
    "sv": ("åäöé", "och att det är jag en inte på som har"),
    "cs": ("áčďéěíňóřšťúůýž", "se je na to že a v jsem s ale"),
    "ro": ("ăâîșțşţ", "și de în nu să este o la cu că"),
    "hu": ("áéíóöőúüű", "a az és hogy nem egy is van meg ez"),
    "fi": ("äö", "ja on ei se että oli hän mutta kun niin"),
    "ca": ("àçèéíïòóúü", "el la de i que els no és amb per"),
    "da": ("æøåé", "og det er jeg at ikke en af på til"),
    "nb": ("æøåé", "og det er jeg å ikke en av på til"),
    "hr": ("čćđšž", "je i u se da na ne su za sam"),
    "sk": ("áäčďéíĺľňóôŕšťúýž", "sa je na to že a v som s ale"),
    "vi": (
        "ăâđêôơưàáãèéìíòóõùúýĩũạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỵỷỹ",
        "là và của không có tôi một được này cho",
    ),
    "ru": ("ёйщъыьэюя", "и не в что на я он это с как"),
    "uk": ("ґєіїйщьюя", "і не в що на я він це з як"),
    "bg": ("йщъьюя", "и не в да на се е за от че"),
    "sr": ("ђјљњћџ", "и не у да на се је за од су"),
}
_PLAIN_LETTERS = set("abcdefghijklmnopqrstuvwxyzабвгдежзиклмнопрстуфхцчш")
_ALIASES = {"zh": "cmn", "zh-hk": "yue", "zh-yue": "yue", "no": "nb", "nn": "nb", "jp": "ja", "pt-pt": "pt"}
_LONGEST_WITHOUT_KANA = 12  # letters of Japanese
_WIDELY_DUBBED = ("en", "es", "fr", "de", "it", "pt-br", "pt", "pl", "tr", "nl", "ru")
_TELLING = 5  # so many more common words than another language has rule that one out


def named(code: str) -> list[str]:
    """The accents to try for a code such as "es" or "pt_BR". Raises `LipSyncError` for an unknown one."""
    tag = code.strip().lower().replace("_", "-")
    language = tag.partition("-")[0]
    if tag == "pt":
        return ["pt-br", "pt"]
    if language == "en":
        return ["en"]
    for name in (_ALIASES.get(tag, tag), _ALIASES.get(language, language)):
        if name in espeak.voices():
            return [name]
    raise refusal(
        "language-unknown", "unknown language {code!r}. Give a code such as en, es, ja or zh", code=code
    )


def candidates(text: str) -> dict[str, float]:
    """The languages that the text leaves open, the likeliest first, and how many clues each is behind."""
    text = unicodedata.normalize("NFKC", text).lower()
    letters = Counter(filter(str.isalpha, text))
    alphabets: Counter[str] = Counter()
    for letter, count in letters.items():
        alphabets[alphabet(letter)] += count
    if alphabets["HIRAGANA"] > 0.05 * alphabets["CJK"]:  # Chinese has no kana
        alphabets["HIRAGANA"] += alphabets.pop("CJK", 0)
    for name in ("CJK", "HIRAGANA", "HANGUL"):  # each of their letters is a syllable
        alphabets[name] *= 3
    main = alphabets.most_common(1)[0][0] if letters else "LATIN"
    languages = _BY_ALPHABET.get(main, "").split()
    if main == "CJK" and letters.total() > _LONGEST_WITHOUT_KANA:
        languages.remove("ja")
    if not languages or languages[0] not in _TRAITS:
        return {language: 0 if language == languages[0] else 1 for language in languages}
    words = Counter(re.findall(r"\w+", text))
    marked = {
        letter: count
        for letter, count in letters.items()
        if alphabet(letter) == main and letter not in _PLAIN_LETTERS
    }

    def likeness(language: str) -> float:
        own_letters, common = _TRAITS[language]
        foreign = sum(count for letter, count in marked.items() if letter not in own_letters)
        rarity = 0 if language in _WIDELY_DUBBED else 1
        return sum(words[word] for word in common.split()) - 2 * foreign - rarity

    ranked = sorted(((likeness(language), language) for language in languages), key=lambda pair: -pair[0])
    best = ranked[0][0]
    return {language: best - clues for clues, language in ranked if best - clues < max(_TELLING, best / 3)}


def for_word(word: str, language: str) -> str:
    """The language in which to read a word: the text's own, unless the word is in another alphabet."""
    letter = next(filter(str.isalpha, word), "")
    others = _BY_ALPHABET.get(alphabet(letter), "").split() if letter else []
    is_listed = any(language in names.split() for names in _BY_ALPHABET.values())
    return others[0] if others and is_listed and language not in others else language


@cache
def alphabet(letter: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0]
    return "HIRAGANA" if name in _KANA else "CJK" if name == "IDEOGRAPHIC" else name
