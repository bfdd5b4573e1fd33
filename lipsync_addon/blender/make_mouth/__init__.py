"""Make Mouth: giving a head with no mouth rig its shape keys, or a drawn mouth, and taking them away."""

from .character import largest_mesh
from .making import make, speechless_meshes
from .placing import first_hit
from .removing import has_made_mouth, remove

__all__ = ["first_hit", "has_made_mouth", "largest_mesh", "make", "remove", "speechless_meshes"]
