"""Only until blender/ imports this from `signals`."""

from ..signals import softened as softened
