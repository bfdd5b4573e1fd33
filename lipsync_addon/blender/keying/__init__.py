"""Putting our keyframes into actions, beside an animator's own."""
