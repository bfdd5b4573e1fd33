"""The languages that Whisper writes."""

from __future__ import annotations

_CODES = (
    "en zh de es ru ko fr ja pt tr pl ca nl ar sv it id hi fi vi he uk el ms cs ro da hu ta no th ur hr "
    "bg lt la mi ml cy sk te fa lv bn sr az sl kn et mk br eu is hy ne mn bs kk sq sw gl mr pa si km sn "
    "yo so af oc ka be tg sd gu am yi lo uz fo ht ps tk nn mt sa lb my bo tl mg as tt haw ln ha ba jw su"
)
LANGUAGES = tuple(_CODES.split())  # in the order of their tokens
_ALIASES = {"cmn": "zh", "yue": "zh", "nb": "no", "jp": "ja", "jv": "jw", "fil": "tl"}


def named(code: str) -> str | None:
    """Whisper's code for one such as "pt_BR", if it has that language."""
    language = code.strip().lower().replace("_", "-").partition("-")[0]
    language = _ALIASES.get(language, language)
    return language if language in LANGUAGES else None
