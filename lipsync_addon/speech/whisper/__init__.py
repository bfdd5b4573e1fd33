"""Writing down the words of a recording, with OpenAI's Whisper on our own runtime."""
