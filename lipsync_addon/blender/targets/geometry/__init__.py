"""A character's meshes and bones as arrays, and what its controls do to them. The scene is left as it was."""
