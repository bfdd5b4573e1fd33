"""Recognising what an animator did to an F-curve, and carrying that through a bake."""
