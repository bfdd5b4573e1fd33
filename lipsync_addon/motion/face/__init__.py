"""The face beyond the mouth: blinks, gaze, brows, head and mood, through lines and between them."""

from .acting import MOODS, Acting
from .conversation import Conversation, Utterance
from .delivery import Delivery
from .performing import act, act_alone, attention

__all__ = ["MOODS", "Acting", "Conversation", "Delivery", "Utterance", "act", "act_alone", "attention"]
