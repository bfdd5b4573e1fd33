"""From an avatar's file to a scene."""
