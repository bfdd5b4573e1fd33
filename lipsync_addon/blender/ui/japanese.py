"""The interface in Japanese."""

WORDS: dict[str, str] = {}
