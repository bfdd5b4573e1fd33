"""What each made shape key does, in millimetres.

A viseme parts the lips about as far as Ready Player Me's of that name, for which the motion is worked out.
"""

from __future__ import annotations

from typing import NamedTuple


class Pose(NamedTuple):
    jaw: float = 0  # how far the jaw drops, at the lips
    upper: float = 0  # how far the upper lip rises
    lower: float = 0  # how far the lower lip drops, apart from the jaw
    wide: float = 0  # how far each corner moves out
    pout: float = 0  # how far the lips push forward
    purse: float = 0  # the share of the lips, at their corners, that stays shut around a round opening
    smile: float = 0  # how far the corners rise
    press: float = 0  # 1 presses the lips together
    bite: float = 0  # 1 tucks the lower lip under the upper teeth
    tongue_up: float = 0  # of its tip
    tongue_out: float = 0


POSES = {
    "viseme_sil": Pose(),
    "viseme_PP": Pose(press=1, wide=-0.5),
    "viseme_FF": Pose(jaw=1.5, upper=4.2, bite=1, wide=0.5),
    "viseme_TH": Pose(jaw=6, upper=3, lower=2.6, tongue_up=6, tongue_out=12),
    "viseme_DD": Pose(jaw=6, upper=3.4, lower=3.6, wide=1, tongue_up=7, tongue_out=2),
    "viseme_kk": Pose(jaw=8, upper=3.2, lower=3.4, wide=1.5, tongue_out=-3),
    "viseme_CH": Pose(jaw=3, upper=4.6, lower=5.4, wide=-4, pout=5, purse=0.1),
    "viseme_SS": Pose(jaw=0.8, upper=2.8, lower=3.4, wide=2.5, smile=0.5),
    "viseme_nn": Pose(jaw=7, upper=3.2, lower=3.4, wide=0.5, tongue_up=9, tongue_out=2),
    "viseme_RR": Pose(
        jaw=5.5, upper=3.4, lower=3.6, wide=-4.5, pout=4, purse=0.2, tongue_up=4, tongue_out=-3
    ),
    "viseme_aa": Pose(jaw=13.6, upper=2, lower=1.4, wide=0.3),
    "viseme_E": Pose(jaw=7.3, upper=2.6, lower=2.2, wide=3.2, smile=0.6),
    "viseme_I": Pose(jaw=3.6, upper=2.7, lower=3, wide=4.5, smile=1),
    "viseme_O": Pose(jaw=13.4, upper=3, lower=1.8, wide=-6, pout=5, purse=0.24),
    "viseme_U": Pose(jaw=4.4, upper=2, lower=2.2, wide=-8, pout=7.5, purse=0.42),
    "mouthOpen": Pose(jaw=17),
    "mouthSmile": Pose(wide=5, smile=7),
    "mouthFrown": Pose(wide=0.5, smile=-6),
}
