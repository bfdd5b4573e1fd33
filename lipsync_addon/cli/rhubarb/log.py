"""What Rhubarb writes on standard error and in its log file."""

from __future__ import annotations

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ... import backups, files
from .. import console

LEVELS = ("Trace", "Debug", "Info", "Warn", "Error", "Fatal")


class Log:
    def __init__(self, style: Literal["plain", "quiet", "events"], level: str | None = None) -> None:
        self.style = style
        # Programs get no line that Rhubarb would not have given them; a person also gets warnings.
        self._level = level or ("Warn" if style == "plain" else "Error")
        self._file: Path | None = None
        self._file_level = "Debug"
        self._bar = console.Progress(quiet=style != "plain")
        self._percent = -1

    def copy_to(self, path: Path, level: str) -> None:
        try:
            backups.make_way(path, self.warn)
            path.write_bytes(b"")
        except OSError as error:
            raise files.unwritable(path, error) from error
        self._file, self._file_level = path, level

    def start(self, sound: Path) -> None:
        self._event(
            "start", "Info", f"Application startup. Input file: {sound}.", "file", json.dumps(str(sound))
        )
        self._tell(f"Generating lip sync data for {sound}.")
        self.progress(0)

    def progress(self, share: float) -> None:
        self._bar.show(share)
        if (percent := int(share * 100)) > self._percent:
            self._percent = percent
            self._event("progress", "Trace", f"Progress: {percent}%", "value", f"{percent / 100:.2f}")

    def success(self) -> None:
        self._event("success", "Info", "Application terminating normally.")
        self._bar.clear()
        self._tell("Done.")
        self._close()

    def failure(self, reason: str) -> None:
        message = f"Application terminating with error: {reason}"
        self._bar.clear()
        if self.style == "events":
            self._event("failure", "Fatal", message, "reason", json.dumps(reason))
        else:
            self.note("Fatal", message)
        self._close()

    def warn(self, message: str) -> None:
        self.note("Warn", message)

    def note(self, level: str, message: str) -> None:
        self._record(level, message)
        if LEVELS.index(level) < LEVELS.index(self._level):
            return
        if self.style == "events":
            _print_event("log", level, message)
        else:
            self._bar.say(f"[{level}] {message}")

    def _close(self) -> None:
        if self._file:
            backups.claim(self._file)

    def _tell(self, message: str) -> None:
        if self.style == "plain":
            self._bar.say(message)

    def _event(self, kind: str, level: str, message: str, key: str = "", value: str = "") -> None:
        if self.style == "quiet":
            self.note(level, message)
            return
        self._record(level, message)
        if self.style == "events":
            _print_event(kind, level, message, f'"{key}": {value}, ' if key else "")

    def _record(self, level: str, message: str) -> None:
        if self._file and LEVELS.index(level) >= LEVELS.index(self._file_level):
            with suppress(OSError), self._file.open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"[{time.strftime('%Y-%m-%d %H:%M:%S')}] [{level}] {console.one_line(message)}\n")


def _print_event(kind: str, level: str, message: str, field: str = "") -> None:
    log = f'"log": {{ "level": "{level}", "message": {json.dumps(message)} }}'
    print(f'{{ "type": "{kind}", {field}{log} }}', file=sys.stderr, flush=True)
