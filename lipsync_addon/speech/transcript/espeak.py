"""eSpeak NG's pronunciations, through the library that the espeakng-loader package holds."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache, lru_cache
from pathlib import Path

from ...dialog.phonetics import Pronunciation, from_ipa
from ...errors import LipSyncError, refusal
from ...notices import Notice, quoted
from .packages import package_folder

_NO_PLAYBACK, _DO_NOT_EXIT = 2, 0x8000
_UTF8 = 1
_LONGEST_PATH = 140  # leaves room for the library's names of files
_SEPARATED_IPA = 2 | ord("_") << 8
_SWITCH = re.compile(r"\(([\w-]+)\)")  # to the language of a loan word, and back


@lru_cache(maxsize=20_000)
def pronounce(text: str, voice: str) -> Pronunciation:
    """The sounds of a word or a few, in one of the `voices`. If there is a `fault`, those of its letters."""
    if fault():
        return from_ipa(text)
    buffer, clauses = ctypes.create_string_buffer(text.encode(errors="ignore")), []
    rest = ctypes.c_void_p(ctypes.addressof(buffer))
    with _data_path():  # a loan word loads another language's dictionary
        library = _speaking(voice)
        while rest.value:  # each call reads one clause, and moves the pointer on
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _SEPARATED_IPA) or b"")
    parts = [voice, *_SWITCH.split(b" ".join(clauses).decode(errors="ignore"))]
    return tuple(
        sound
        for language, signs in zip(parts[::2], parts[1::2], strict=True)
        for sound in from_ipa(signs, language.partition("-")[0])
    )


@cache
def fault() -> Notice | None:
    """Why the library cannot be used here. Its wheel needs glibc 2.29, and Blender only 2.28."""
    try:
        _library()
    except OSError as error:
        return quoted(error)
    except LipSyncError as error:
        return error.notice
    return None


@cache
def voices() -> frozenset[str]:
    """The codes of its languages and accents, in lower case."""
    return frozenset(path.name.lower() for path in (_folder() / "lang").rglob("*") if path.is_file())


@lru_cache(maxsize=1)  # the library has one voice at a time
def _speaking(voice: str) -> ctypes.CDLL:
    if _library().espeak_SetVoiceByName(voice.encode()) != 0:
        raise refusal("espeak-failed", "eSpeak NG cannot read its data in {path}", path=_folder())
    return _library()


@cache
def _library() -> ctypes.CDLL:
    package_folder("espeakng_loader")
    import espeakng_loader

    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    with _data_path() as path:
        if library.espeak_Initialize(_NO_PLAYBACK, 0, path.encode(), _DO_NOT_EXIT) <= 0:
            raise refusal("espeak-failed", "eSpeak NG cannot read its data in {path}", path=_folder())
    return library


@contextmanager
def _data_path() -> Iterator[str]:
    """A path by which the library can reach its data, for as long as the block lasts.

    It cuts a path at 160 bytes, and on Windows opens none that is not ASCII. Such a one is made relative.
    """
    folder = _folder()
    if str(folder).isascii() and len(str(folder)) <= _LONGEST_PATH:
        yield str(folder)
        return
    with chdir(folder.parent):
        yield folder.name


@cache
def _folder() -> Path:
    return package_folder("espeakng_loader") / "espeak-ng-data"
