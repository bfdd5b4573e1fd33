"""Time Stretching gives a scene two clocks. Sound and the playhead keep to the scene's frames, while
F-curves are read at a multiple of them. Bake records, spans and the cue list count the F-curves' frames.
"""

from bpy.types import Scene

from .strips import Timing, frame_rate


def factor(scene: Scene) -> float:
    """Frames of F-curves for each of the scene's. Without stretching it is the integer 1."""
    old, new = scene.render.frame_map_old, scene.render.frame_map_new
    return 1 if old == new else old / new


def keyed_rate(scene: Scene) -> float:
    return frame_rate(scene) * factor(scene)


def keyed_frame(scene: Scene, frame: float) -> int:
    return round(frame * factor(scene))


def keyed_timing(scene: Scene, timing: Timing) -> Timing:
    origin, first, last = (frame * factor(scene) for frame in timing[:3])
    return Timing(origin, first, last, timing.retiming)


def scene_frame(scene: Scene, keyed: float) -> int:
    return round(keyed / factor(scene))


def playhead(scene: Scene) -> int:
    return keyed_frame(scene, scene.frame_current)


def show(scene: Scene, keyed: float) -> None:
    """Evaluate the scene where its F-curves are read at this frame."""
    whole, fraction = divmod(keyed / factor(scene), 1)
    scene.frame_set(int(whole), subframe=fraction)
