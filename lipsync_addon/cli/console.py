"""Messages and progress, on standard error: a bar on a terminal, plain lines in a log."""

from __future__ import annotations

import sys
import time

_BAR_CELLS = 24
_TERMINAL_PERIOD_S, _LOG_PERIOD_S = 0.1, 10.0
_UNPRINTABLE = (*range(32), 0x7F, 0x85, 0x2028, 0x2029, *range(0xDC80, 0xDD00))
_ESCAPED = {code: repr(chr(code))[1:-1] for code in _UNPRINTABLE}


def one_line(text: str) -> str:
    """A file's name may hold a line break, a terminal's control code or bytes that are not UTF-8."""
    return text.translate(_ESCAPED)


def say(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


class Progress:
    """Progress through a number of inputs. Use it in a `with`, and print through its `say`."""

    def __init__(self, total: int = 1, quiet: bool = False) -> None:
        self.total, self.quiet, self.done = total, quiet, 0
        self.on_terminal = sys.stderr.isatty()
        self._began = time.monotonic()
        self._shown = 0.0 if self.on_terminal and total > 1 else self._began  # a batch shows its bar at once
        self._bar = ""

    def __enter__(self) -> Progress:
        self.show()
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        self._draw("")

    def show(self, share_of_input: float = 0.0) -> None:
        now = time.monotonic()
        if self.quiet or now - self._shown < (_TERMINAL_PERIOD_S if self.on_terminal else _LOG_PERIOD_S):
            return
        self._shown = now
        share = (self.done + share_of_input) / self.total
        text = f"{share:4.0%}" + (f"  {self.done}/{self.total}" if self.total > 1 else "")
        if share:
            minutes, seconds = divmod(round((now - self._began) * (1 - share) / share), 60)
            text += f"  {minutes}:{seconds:02} left"
        if self.on_terminal:
            self._draw(f"[{'#' * round(share * _BAR_CELLS):-<{_BAR_CELLS}}] {text}")
        else:
            say(text.strip())

    def say(self, message: str) -> None:
        bar = self._bar
        self.clear()
        say(message)
        self._draw(bar)
        if not self.on_terminal:
            self._shown = time.monotonic()

    def advance(self, line: str, important: bool = False) -> None:
        """Count one input as done. A log gets every line; beside a bar, only important ones show."""
        self.done += 1
        has_bar = self.on_terminal and self.total > 1
        if important or not (self.quiet or has_bar):
            self.say(line if has_bar or self.total == 1 else f"[{self.done}/{self.total}] {line}")
        if has_bar:
            self.show()

    def _draw(self, bar: str) -> None:
        if bar or self._bar:
            print(f"\r{bar:<{len(self._bar)}}\r", end="", file=sys.stderr, flush=True)
        self._bar = bar
