"""Where speech can be cut."""

import numpy as np


def middle_of_longest_pause(speech: np.ndarray, first: int, stop: int) -> int:
    """`speech` says whether each frame is spoken. The pause is sought in first <= frame < stop."""
    spoken = np.concatenate([[first], first + np.flatnonzero(speech[first:stop]), [stop]])
    longest = np.diff(spoken).argmax()
    return int(spoken[longest : longest + 2].mean())
