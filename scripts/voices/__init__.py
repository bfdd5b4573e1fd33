"""Checking how well voices are told apart."""
