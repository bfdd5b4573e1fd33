"""What Blender can animate on an avatar. Each kind of target is one module in `kinds/`."""
