"""Keying the face beyond the mouth: through a character's lines, others' lines, and between them."""

from .controls import lacking
from .dialogue import beats
from .keying import Request, update, update_all
from .look_targets import look_target_name
from .record import is_out_of_date

__all__ = [
    "Request",
    "beats",
    "is_out_of_date",
    "lacking",
    "look_target_name",
    "update",
    "update_all",
]
