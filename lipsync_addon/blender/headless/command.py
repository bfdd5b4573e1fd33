"""Studios keep copies of scripts/batch.py, and the first release's looks for the command line here."""

from ..command import run

__all__ = ["run"]
