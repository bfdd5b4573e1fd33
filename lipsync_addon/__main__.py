"""`python -m lipsync_addon` is the `lipsync` command."""

from .cli import launch

if __name__ == "__main__":
    launch()
