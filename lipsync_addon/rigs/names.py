"""Reading the names of keys, meshes and bones, however a tool has spelled them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_TRAILER = re.compile(
    r"(\.\d{3}|\.(png|jpe?g|tga|tiff?|webp|bmp|exr)|[ _.-](mouth|shape|pose|viseme))+$", re.I
)
_MOUTH = re.compile(r"mouth|\blips?\b|lipsync|viseme|phoneme|\bmth\b|\bkuchi|口")
_ELSEWHERE = {
    "eye",
    "brow",
    "eyebrow",
    "lid",
    "eyelid",
    "blink",
    "hair",
    "hand",
    "finger",
    "ear",
    "foot",
    "tail",
}


def words(name: str) -> list[str]:
    """The lower-case words of a name, without its numbers: Wolf3D_EyeLeft.001 is wolf, d, eye, left."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+", spaced.casefold())


@lru_cache(maxsize=4096)
@lru_cache(maxsize=8192)
def plain(name: str) -> str:
    """A name without its case, separators and numbers."""
    return "".join(words(name))


def ending_in(ending: str, names: Iterable[str]) -> str:
    """The shortest of `names` that is `ending` after any prefix, or an empty string."""
    return min((name for name in names if plain(name).endswith(plain(ending))), key=len, default="")


def on_mesh(mesh: str, shape_key: str) -> str:
    """How a mapping names a shape key of one mesh alone."""
    return f"{mesh}: {shape_key}"


def is_teeth(mesh: str) -> bool:
    return not {"teeth", "tooth"}.isdisjoint(words(mesh))


def is_eye(mesh: str) -> bool:
    named = set(words(mesh))
    return not named.isdisjoint({"eye", "eyes", "eyeleft", "eyeright"}) and named.isdisjoint({"head", "face"})


def stem(name: str) -> str:
    """A name without what may follow its shape: Blender's .001, a picture's suffix, or a word like pose."""
    return _TRAILER.sub("", unicodedata.normalize("NFKC", name)) or name


def is_mouth(name: str) -> bool:
    return bool(_MOUTH.search(" ".join(words(name))))


def is_elsewhere(name: str) -> bool:
    """Whether it tells of another part of the body, whose variants may be lettered too."""
    return not is_mouth(name) and not _ELSEWHERE.isdisjoint(word.removesuffix("s") for word in words(name))
