"""A .csv to read is a Live Link Face capture, or else an .adxlip under that suffix."""

from ..track import Track
from . import adxlip, live_link
from .options import FileOptions


def parse(text: str, options: FileOptions) -> Track:
    return (live_link if live_link.is_capture(text) else adxlip).parse(text, options)
