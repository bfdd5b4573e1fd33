"""Actions, F-curves and keyframes, alike in every version of Blender."""
