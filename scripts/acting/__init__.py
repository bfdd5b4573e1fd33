"""Training what the face needs beyond phones: the lip gap, pitch, effort, moods and laughter."""
