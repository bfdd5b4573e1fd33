from .windows import WINDOW_FRAMES as WINDOW_ROWS
from .windows import with_network

__all__ = ["WINDOW_ROWS", "with_network"]
