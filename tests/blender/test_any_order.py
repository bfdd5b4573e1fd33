"""However lines are added, moved, edited and removed, the scene plays what is left, as if baked once."""

from dataclasses import dataclass, field

import bpy
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from mathutils import Euler

import lipsync_addon
from lipsync_addon import motion
from lipsync_addon.blender import avatars, baking
from tests.blender.stage import (
    THINNED,
    activate,
    curve,
    fcurves,
    hand_key,
    lines,
    lipsync,
    play,
    push_down,
    reopen,
    snapshot,
    speak,
)
from tests.blender.stored import make_scene
from tests.blender.stored.playback import playback

STEP = st.tuples(st.sampled_from(["add", "add", "move", "remove"]), st.integers(0, 9), st.integers(10, 130))


@settings(max_examples=25)
@given(steps=st.lists(STEP, max_size=7), stepped=st.booleans())
def test_the_order_of_edits_does_not_matter(avatar, scene, cue_file, steps, stepped):
    avatar.lipsync.stepped, stored, before = stepped, scene.lipsync, snapshot()
    speak(cue_file, 60)
    for step, index, frame in steps:
        stored.line_index = index % len(stored.lines)
        if step == "add":
            speak(cue_file, frame)
        elif step == "move":
            stored.lines[stored.line_index].frame = frame
            lipsync.bake_line()
        elif len(stored.lines) > 1:
            lipsync.remove_line()

    track, mouth_settings = lipsync_addon.read(cue_file), motion.MouthSettings(stepped=stepped)
    poses = motion.blend(
        [motion.perform(track, motion.Placement(line.frame), 24, mouth_settings) for line in lines()]
    )
    wanted = np.zeros((200, 14))
    wanted[poses.frames] = poses["visemes"][:, 1:]
    played, found = play(range(200)), lines()
    lipsync.remove_all()
    np.testing.assert_allclose(played, wanted, atol=2 * THINNED)  # a neighbour's end is thinned twice
    assert (played[poses.frames[poses["closed"]], 1:] < 1e-4).all()
    assert [(line.state.name, line.edited) for line in found] == [("CURRENT", False)] * len(found)
    assert snapshot() == before


CAST = ("Anna", "Ben", "Puppet", "Mouth")  # two faces, poses and cut-outs
SLOTS = (10, 80, 150)  # the frames near which lines start. One character's lines do not overlap
FRAMES = np.arange(1, 301, 3)
OWN_FROWN = {270: 0, 276: 0.8, 290: 0}  # far from every line, so that it moves with none
# What can be edited: the value that it is dragged to, the names that may change, and within how many frames.
EDITS = {
    "viseme_aa": (0.97, ("viseme_", "mouthOpen"), 24),
    "browInnerUp": (0.93, ("brow",), 72),
    "tongue": (0.77, ("tongue",), 24),
    "shown_drawing": (7, ("drawing-",), 24),  # H
}

LINE_SETTINGS = [("mood", "happy"), ("mood", "angry"), ("mood", "avatar"), ("seed", 2)]
SETTINGS = [("seed", 1), ("seed", 2), ("strength", 0.7), ("mood", "sad"), ("head_amount", 0.5)]
SETTINGS += [("look_at", "camera"), ("use_gaze", False), ("use_head", False)]


@dataclass
class Spoken:
    who: str
    slot: int
    frame: int
    settings: dict = field(default_factory=dict)
    edits: dict = field(default_factory=dict)  # by what was edited: its frame, from the line's start


class Production:
    """Does each step to the scene, and keeps a plain account from which a fresh scene can be made."""

    def __init__(self, cast_file, cue_file):
        self.cast_file, self.cue_file = cast_file, cue_file
        self.spoken, self.own_work, self.settings = [], [], {}
        bpy.ops.wm.open_mainfile(filepath=str(cast_file))

    def add(self, who, number):
        if free := self._free_slots(who):
            slot = free[number % len(free)]
            self.spoken.append(Spoken(who, slot, slot + number))
            activate(who)
            speak(self.cue_file, slot + number, hand_keys="KEEP")

    def move(self, who, number):
        """Only every other move is baked at once."""
        if line := self._choose(who, number):
            slots = [*self._free_slots(line.who), line.slot]
            line.slot = slots[number % len(slots)]
            self._stored(line).frame = line.frame = line.slot + number
            if number % 2:
                self.bake_all()

    def remove(self, who, number):
        if len(self.spoken) > 1 and (line := self._choose(who, number)):
            self.bake_all()
            lipsync.remove_line(hand_keys="REPLACE")
            self.spoken.remove(line)

    def edit(self, who, number):
        """Drag the highest keyframe in the middle of a line."""
        if not (line := self._choose(who, number)):
            return
        self.bake_all()
        name = {"Puppet": "tongue", "Mouth": "shown_drawing"}.get(line.who) or list(EDITS)[number % 2]
        fcurve = edited_curve(line.who, name)
        inside = [p for p in (fcurve.keyframe_points if fcurve else ()) if 5 <= p.co.x - line.frame <= 40]
        if inside and name not in line.edits:
            point = max(inside, key=lambda each: each.co.y)
            line.edits[name], point.co_ui.y = round(point.co.x) - line.frame, EDITS[name][0]
            fcurve.update()
            fcurve.id_data.update_tag()

    def direct(self, who, number):
        if line := self._choose(who, number):
            name, line.settings[name] = LINE_SETTINGS[number % len(LINE_SETTINGS)]
            setattr(self._stored(line), name, line.settings[name])

    def change(self, who, number):
        name, value = SETTINGS[number % len(SETTINGS)]
        self.settings[who, name] = value
        setattr(bpy.data.objects[who].lipsync, name, value)

    def animate(self, who, number):
        work = OWN_WORK[number // 2 % len(OWN_WORK)], CAST[number % 2]
        if work not in self.own_work:
            self.own_work.append(work)
            bpy.context.scene.frame_set(10 * number)
            work[0](work[1])

    def detour(self, who, number):
        """Bake with something changed, and then put it back."""
        scene, root = bpy.context.scene, bpy.data.objects[who]
        owner, name, value = [
            (root, "name", "Understudy"),
            (scene, "frame_end", 40),
            (scene, "frame_start", 100),
            (scene.render, "fps", 48),
            (root.lipsync, "seed", 9),
            (root.lipsync, "stepped", True),
        ][number % 6]
        before = getattr(owner, name)
        setattr(owner, name, value)
        self.bake_all()
        setattr(owner, name, before)

    def reopen(self, who, number):
        reopen(self.cast_file.with_name("saved.blend"))

    def bake_all(self):
        lipsync.bake_scene(hand_keys="KEEP")

    def start_again_with_own_work(self):
        bpy.ops.wm.open_mainfile(filepath=str(self.cast_file))
        for work, who in self.own_work:
            work(who)
        for (who, name), value in self.settings.items():
            setattr(bpy.data.objects[who].lipsync, name, value)

    def bake_afresh(self):
        for line in self.spoken:
            activate(line.who)
            speak(self.cue_file, line.frame)
            for name, value in line.settings.items():
                setattr(self._stored(line), name, value)
        self.bake_all()

    def may_differ(self, channel):
        """The frames that an edit has a say in."""
        near = np.zeros(len(FRAMES), bool)
        for line in self.spoken:
            for name, offset in line.edits.items():
                _, parts, reach = EDITS[name]
                is_its = channel.startswith((line.who, "drawing-")) and any(each in channel for each in parts)
                near |= is_its & (np.abs(FRAMES - line.frame - offset) <= reach)
        return near

    def _free_slots(self, who):
        return [slot for slot in SLOTS if (who, slot) not in {(line.who, line.slot) for line in self.spoken}]

    def _stored(self, line):
        return bpy.context.scene.lipsync.lines[self.spoken.index(line)]

    def _choose(self, who, number):
        own = [line for line in self.spoken if line.who == who] or self.spoken
        line = own[number % len(own)]
        activate(line.who)
        bpy.context.scene.lipsync.line_index = self.spoken.index(line)
        return line


def edited_curve(who, name):
    if who in ("Puppet", "Mouth"):
        return fcurves(bpy.data.objects[who]).find(f'["{name}"]')
    return curve(name, f"{who} Head")


def all_keyframes():
    """Of the active actions, whatever they are called, and how many NLA tracks hold other actions.

    Blender 4.2 needs the active action on a muted track too, which stays while the animator keys in it.
    """
    found = {
        owner: (keyed, sum(actions != [active] for _, actions in tracks) if keyed else len(tracks))
        for owner, animation in snapshot()["animation"].items()
        if animation
        for active, _, keyed, tracks, _ in [animation]
    }
    return {owner: each for owner, each in found.items() if any(each)}


def key_a_frown(who):
    hand_key("browDownLeft", OWN_FROWN, f"{who} Head")


def key_the_head(who, bone="Head"):
    posed = bpy.data.objects[who].pose.bones[bone]
    for frame, radians in ((1, 0), (60, 0.3), (200, -0.2)):
        posed.rotation_quaternion = Euler((radians, 0, 0)).to_quaternion()
        posed.keyframe_insert("rotation_quaternion", frame=frame)


def add_a_body_clip(who):
    key_the_head(who, "Spine")
    push_down(bpy.data.objects[who])


def step_aside(who):
    bpy.data.objects[who].location.y += 0.7


def move_the_camera(who):
    bpy.context.scene.camera.location.x += 0.6


OWN_WORK = (key_a_frown, key_the_head, add_a_body_clip, step_aside, move_the_camera)


@pytest.fixture(scope="module")
def cast_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cast")
    lipsync_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = 300
    bpy.ops.object.camera_add(location=(0, -2, 1.7))
    bpy.context.scene.camera = bpy.context.object
    for number, name in enumerate(CAST[:2]):
        make_scene.small_head(name, number - 0.5).lipsync.actor = number
    make_scene.make_puppet()
    make_scene.make_cutouts(folder / "pictures")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "cast.blend"))
    return folder / "cast.blend"


STEPS = (*("add", "move", "edit", "animate") * 2, "remove", "direct", "change", "detour", "reopen")
PRODUCTION_STEP = st.tuples(st.sampled_from(STEPS), st.sampled_from((*CAST[:2], *CAST)), st.integers(0, 15))


@settings(max_examples=8, phases=[Phase.generate])  # shrinking would take many minutes
@given(steps=st.lists(PRODUCTION_STEP, min_size=8, max_size=12))
def test_a_production_equals_a_fresh_bake_plus_its_edits(cast_file, cue_file, steps):
    assert_equals_a_fresh_bake(Production(cast_file, cue_file), [("add", "Anna", 0), *steps])


def assert_equals_a_fresh_bake(production, steps):
    for step, who, number in steps:
        getattr(production, step)(who, number)
    production.bake_all()
    scene, played = bpy.context.scene, playback(FRAMES)
    assert not [who for who in CAST if baking.has_work(scene, avatars.find(scene.objects[who]))]
    for line in production.spoken:
        for name, offset in line.edits.items():
            assert edited_curve(line.who, name).evaluate(line.frame + offset) == pytest.approx(EDITS[name][0])
    assert (np.sum([played[name] for name in played if name.startswith("drawing-")], axis=0) == 1).all()
    for who in CAST:
        activate(who)
        lipsync.remove_all(hand_keys="REPLACE")
    left, still_played = all_keyframes(), playback(FRAMES[::5])

    production.start_again_with_own_work()
    assert left == all_keyframes()
    assert still_played == playback(FRAMES[::5])
    production.bake_afresh()
    for channel, fresh in playback(FRAMES).items():
        errors = np.abs(np.subtract(played[channel], fresh)) * ~production.may_differ(channel)
        wrong = errors > (0.005 if "/turn" in channel else 2 * THINNED)
        assert not wrong.any(), f"{channel} is off by up to {errors.max():.3f} on {FRAMES[wrong].tolist()}"
