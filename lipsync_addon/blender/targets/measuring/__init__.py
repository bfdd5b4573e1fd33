"""Finding the lips, lids and eyes on a character's meshes, and what each control does to them."""
