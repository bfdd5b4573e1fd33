"""How an avatar is to be opened and played. Importing this needs no Blender."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ...rigs import Mapping
    from ..baking import HandKeys


@dataclass(frozen=True)
class SceneOptions:
    scene_file: Path | None = None  # what a model is imported into
    object_name: str | None = None  # chooses among several avatars
    fps: float | None = None
    mouth_settings: dict[str, Any] = field(default_factory=dict)  # settings that replace the avatar's own
    mapping: Mapping | None = None
    hand_keys: HandKeys = "ASK"
    make_mouth: bool = False
    animation_only: bool = False  # of a GLB or an FBX
