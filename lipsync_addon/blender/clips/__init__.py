"""Clips for games, made straight from a performance and the rest pose. Nothing is keyed in the scene."""
