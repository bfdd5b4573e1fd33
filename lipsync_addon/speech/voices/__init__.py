"""Telling the voices of a recording apart."""
