"""The one error that users are meant to see."""


class LipSyncError(Exception):
    """Bad input or a job that cannot be done. The message names the file and the cause."""
