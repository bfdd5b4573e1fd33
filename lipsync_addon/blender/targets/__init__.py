"""What Blender can animate on an avatar. Each kind of target is one module, listed in `kinds.py`."""
