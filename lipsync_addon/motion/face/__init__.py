"""The face beyond the mouth: blinks, gaze, brows, head, mood and body, through lines and between them."""

from ...directions import MOODS
from .acting import MOST, Acting
from .beats import Beat, beats_of
from .conversation import Conversation, Utterance
from .delivery import Delivery
from .performing import REACH_S, act, act_alone, attention, directed_mouth, idle

__all__ = [
    "MOODS",
    "MOST",
    "REACH_S",
    "Acting",
    "Beat",
    "Conversation",
    "Delivery",
    "Utterance",
    "act",
    "act_alone",
    "attention",
    "beats_of",
    "directed_mouth",
    "idle",
]
