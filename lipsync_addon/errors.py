"""The one error that users are meant to see."""

from __future__ import annotations

from typing import Any

from .notices import Notice, quoted


class LipSyncError(Exception):
    """Bad input or a job that cannot be done. The message names the file and the cause."""

    @property
    def notice(self) -> Notice:
        return quoted(self.args[0] if self.args else "")

    @property
    def code(self) -> str:
        return self.notice.code


def refusal(code: str, template: str, /, **values: Any) -> LipSyncError:
    """An error to raise. The arguments are those of a `Notice`."""
    return LipSyncError(Notice(code, template, **values))
