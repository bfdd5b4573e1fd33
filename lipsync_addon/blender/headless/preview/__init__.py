"""Rendering a baked line as a film."""
