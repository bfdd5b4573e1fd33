"""Clips for game engines and web players."""
