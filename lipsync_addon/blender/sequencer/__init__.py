"""What is heard and when: strips, their sounds, and Blender's own mixer."""
