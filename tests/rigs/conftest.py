import numpy as np
import pytest

from lipsync_addon.motion import Layer, Performance
from lipsync_addon.track import SHAPES, VISEMES, VOWELS


@pytest.fixture(scope="session")
def one_by_one():
    """A mouth whose frame n shows the nth viseme, the nth shape and the nth vowel, each at full weight."""
    count = len(VISEMES)
    columns = {"visemes": VISEMES, "shapes": SHAPES, "vowels": VOWELS}
    curves = {name: np.eye(count, len(names), dtype=np.float32) for name, names in columns.items()}
    return Performance(
        Layer.MOUTH, 1, curves | {"jaw": np.zeros(count), "closed": np.arange(count) == VISEMES.index("PP")}
    )


@pytest.fixture(scope="session")
def viseme_keys():
    return [f"viseme_{viseme}" for viseme in VISEMES]


@pytest.fixture(scope="session")
def arkit_keys():
    """ARKit's keys for the mouth, and one for the eyes."""
    sided = ["Smile", "Frown", "Dimple", "Stretch", "Press", "LowerDown", "UpperUp", ""]
    single = ["Close", "Funnel", "Pucker", "RollLower", "RollUpper", "ShrugLower", "ShrugUpper"]
    mouth = [f"mouth{name}{side}" for name in sided for side in ("Left", "Right")]
    return [
        "eyeBlinkLeft",
        "jawOpen",
        "jawForward",
        "tongueOut",
        *mouth,
        *(f"mouth{name}" for name in single),
    ]
