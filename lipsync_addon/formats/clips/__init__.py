"""Clips for game engines and web players, and the GLB and FBX files that hold them. None needs Blender."""
