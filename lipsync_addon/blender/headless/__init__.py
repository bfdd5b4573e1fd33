"""Blender without a window: avatars in, scenes, models and films out."""
