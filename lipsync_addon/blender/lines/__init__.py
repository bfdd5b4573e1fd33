"""What a .blend file remembers: each avatar's settings, and each scene's lines."""
