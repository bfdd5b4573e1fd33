"""Targets that a driver controls: finding the control behind one, and keying that."""
