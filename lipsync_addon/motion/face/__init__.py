"""The face beyond the mouth: blinks, gaze, brows, head, mood and body, through lines and between them.

A line's `Delivery` and its directions give beats (staging.py), and beats give curves (performing.py).
"""

from ...directions import MOODS
from .acting import MOST, Acting
from .attention import attention
from .beats import Beat
from .clips import act_alone, idle
from .conversation import Conversation, Utterance
from .delivery import Delivery
from .mouth import directed_mouth
from .performing import REACH_S, act
from .staging import beats_of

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
