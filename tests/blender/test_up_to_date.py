"""Whatever is done to a scene, Bake All leaves each line as a fresh bake would, plus the kept edits."""

import shutil
import tempfile
from pathlib import Path

import bpy
import numpy as np
import pytest
import soundfile
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import lipsync_addon
from lipsync_addon.blender import avatars
from lipsync_addon.blender.animation import keyframes
from lipsync_addon.blender.baking import status
from lipsync_addon.blender.headless.demo.demo_head import build_head
from lipsync_addon.blender.sequencer import strips
from tests.blender.stage import (
    THINNED,
    VISEME_KEYS,
    activate,
    add_strip,
    curve,
    expected,
    hand_key,
    lipsync,
    play,
    push_down,
    reopen,
    set_strip,
    shape_keys,
)

SLOT = 60  # frames; each line has a slot of its own, so that what it should play is known
SLOTS = st.integers(0, 2)
POLISHED, POLISH, POLISH_AT = "viseme_kk", 0.93, 12  # a hand key, so many frames into a line's sound
OTHER_KEYS = [name != POLISHED for name in VISEME_KEYS]


class Edit(RuleBasedStateMachine):
    """A line is a strip that is named for its slot."""

    takes = ()  # each with its file and its track

    @initialize()
    def start(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.takes[0][0].parent))
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build_head()
        hand_key("eyesClosed", {5: 0, 70: 1, 150: 0.2})
        self.blink = keyframes.read(curve("eyesClosed")).tobytes()
        self.take_of, self.polished, self.pushed_down = {}, set(), set()
        self.add_line(0, 0)
        self.bake_all()

    def teardown(self):
        shutil.rmtree(getattr(self, "folder", ""), ignore_errors=True)

    def strip(self, slot):
        return next(strip for strip in strips.sounds(bpy.context.scene) if strip.name == str(slot))

    def free(self, slot):
        return slot in self.take_of and slot not in self.pushed_down

    def statuses(self):
        found = status.of_lines(bpy.context.scene, avatars.find(bpy.data.objects["Armature"]))
        return {int(line.name): line for line in found.values()}

    @rule(slot=SLOTS, take=st.integers(0, 1))
    def add_line(self, slot, take):
        """Or save a retake over its sound."""
        if slot in self.pushed_down:
            return
        path = shutil.copyfile(self.takes[take][0], self.folder / f"{slot}.wav")
        if slot not in self.take_of:
            add_strip(path, 10 + slot * SLOT, channel=slot + 1, name=str(slot))
            lipsync.add_lines(channel=slot + 1)
        self.take_of[slot] = take

    @rule(slot=SLOTS, shift=st.integers(-4, 8), heard=st.sampled_from([6, 22, 30]))
    def move_and_trim(self, slot, shift, heard):
        if self.free(slot):
            origin = 10 + slot * SLOT + shift
            set_strip(self.strip(slot), content_start=origin, right_handle=origin + heard)

    @rule(slot=SLOTS)
    def mute_or_unmute(self, slot):
        if self.free(slot):
            self.strip(slot).mute ^= True

    @rule(slot=SLOTS)
    def polish(self, slot):
        if self.free(slot) and self.statuses()[slot].state is status.State.CURRENT and self.is_heard(slot):
            hand_key(POLISHED, {strips.timing(self.strip(slot)).origin + POLISH_AT: POLISH})
            self.polished.add(slot)
            self.bake_all()  # until then, Blender holds a curve's last key

    @rule()
    def undo_a_removal(self):
        bpy.ops.ed.undo_push(message="Before")
        lipsync.remove_all(hand_keys="REPLACE")
        bpy.ops.ed.undo_push(message="Removed")
        bpy.ops.ed.undo()

    @rule()
    def duplicate_the_avatar_and_clear_the_copy(self):
        armature = bpy.data.objects["Armature"]
        for part in bpy.context.scene.objects:
            part.select_set(armature in (part, part.parent))
        bpy.ops.object.duplicate()
        lipsync.remove_all(hand_keys="REPLACE")
        bpy.ops.object.delete()
        activate("Armature")

    @precondition(lambda self: len(bpy.data.scenes) == 1)
    @rule()
    def bake_in_a_second_scene(self):
        second = bpy.data.scenes.new("Second")
        for part in bpy.context.scene.objects:
            second.collection.objects.link(part)
        layer = second.view_layers[0]
        layer.update()
        layer.objects.active = bpy.data.objects["Armature"]
        with bpy.context.temp_override(scene=second, view_layer=layer):
            second.frame_current = 10 * SLOT
            lipsync.bake(filepath=str(self.takes[1][0]))

    @precondition(lambda self: not self.pushed_down)
    @rule()
    def push_down(self):
        self.bake_all()
        if heard := {slot for slot in self.take_of if not self.strip(slot).mute}:
            push_down(shape_keys())
            self.pushed_down = heard

    @rule()
    def save_and_reopen(self):
        reopen(self.folder / "scene.blend")

    @rule()
    def bake_all(self):
        lipsync.bake_all(hand_keys="KEEP")
        assert not [line for line in self.statuses().values() if line.needs_baking]

    @invariant()
    def what_is_up_to_date_plays_its_sound(self):
        for slot, line in self.statuses().items():
            if not line.needs_baking:
                self.assert_plays(slot)

    @invariant()
    def the_users_animation_is_unchanged(self):
        tracks = shape_keys().animation_data.nla_tracks
        blinks = play([5, 70, 150], names=["eyesClosed"])[:, 0]
        assert blinks == pytest.approx([0, 1, 0.2], abs=1e-6)
        assert len(tracks) or keyframes.read(curve("eyesClosed")).tobytes() == self.blink

    def is_heard(self, slot):
        timing = strips.timing(self.strip(slot))
        return not self.strip(slot).mute and timing.last - timing.origin > POLISH_AT + 3

    def assert_plays(self, slot):
        frames, timing = range(slot * SLOT + 1, (slot + 1) * SLOT), strips.timing(self.strip(slot))
        played, wanted = play(frames), np.zeros((len(frames), len(VISEME_KEYS)))
        if not self.strip(slot).mute:
            wanted = expected(self.takes[self.take_of[slot]][1], frames, *timing[:3])
        is_polished = slot in self.polished and self.is_heard(slot)
        columns = OTHER_KEYS if is_polished else slice(None)
        np.testing.assert_allclose(played[:, columns], wanted[:, columns], atol=THINNED)
        if is_polished:
            polished = played[:, VISEME_KEYS.index(POLISHED)]
            assert polished[int(timing.origin) + POLISH_AT - frames[0]] == pytest.approx(POLISH)
            assert polished[0] == polished[-1] == 0


def test_up_to_date_means_that_the_scene_plays_the_sound(voice, tmp_path):
    samples, rate = soundfile.read(voice)
    for name, start in (("first", 1.0), ("second", 2.3)):
        soundfile.write(tmp_path / f"{name}.wav", samples[int(start * rate) :][: int(1.4 * rate)], rate)
    paths = tmp_path / "first.wav", tmp_path / "second.wav"
    Edit.takes = [(path, lipsync_addon.analyze(path)) for path in paths]
    run_state_machine_as_test(Edit, settings=settings(max_examples=12, stateful_step_count=12))
