"""From an avatar's file to a scene that is ready for a line, and from there to a .blend file."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from bpy.types import Object

from .... import files
from ....errors import LipSyncError, refusal
from ....notices import Notice, few
from ....rigs.names import is_mouth
from ... import avatars, make_mouth, registration
from ...avatars import Avatar
from ...calls import call, cannot_write, silenced
from ...sequencer import mixer
from ...storage import settings
from ...transaction import assign
from ..options import SceneOptions
from . import frame_rate, vrm_file


def start(scene_file: Path | None, fps: float | None) -> None:
    """Open a .blend file without running its scripts, or else start an empty one at this frame rate."""
    registration.register()
    if scene_file:
        failure = Notice("cannot-open-blend", "{path}: Blender cannot open it", path=scene_file)
        path = str(scene_file.absolute())
        call(bpy.ops.wm.open_mainfile, failure, filepath=path, use_scripts=False)
    else:
        failure = Notice("cannot-start-file", "Blender cannot start a file")
        call(bpy.ops.wm.read_homefile, failure, use_empty=True, use_factory_startup=True)
        bpy.context.scene.sync_mode = "AUDIO_SYNC"
        if fps:
            frame_rate.set_rate(fps)
    if bpy.context.mode != "OBJECT":  # the file was saved in the middle of an edit
        bpy.ops.object.mode_set(mode="OBJECT")


def open_avatar(path: Path, options: SceneOptions) -> Avatar:
    """Open a .blend avatar, or import a model. A .blend and an FBX file bring their own frame rate."""
    fps = options.fps
    if not path.is_file():
        raise refusal("avatar-missing", "{path}: no such avatar file", path=path)
    if is_blend(path):
        start(path, fps)
        return _choose(path, set(), options)
    start(options.scene_file, fps)
    before = set(bpy.context.scene.objects)
    _import(path)
    avatar = _choose(path, before, options)
    for mesh in avatar.meshes:
        _set_clip_aside(avatars.shape_keys(mesh))
    bpy.context.view_layer.objects.active = avatar.root
    return avatar


def is_blend(path: Path) -> bool:
    return path.suffix.lower() == ".blend"


def save(path: Path, finish: files.Finish | None = None) -> None:
    for workspace in bpy.data.workspaces:
        if not getattr(workspace, "sequencer_scene", True):  # from Blender 5.0, or no strip would show
            workspace.sequencer_scene = bpy.context.scene
    with files.whole_file(path, finish) as unfinished, ExitStack() as restore:
        if unfinished == path:  # Blender saves by renaming, which would replace a device
            raise refusal(
                "blend-to-device", "{path}: a .blend can only be written to an ordinary file", path=path
            )
        _make_audio_paths_relative(unfinished.parent, restore)
        failure, filepath = cannot_write(path), str(unfinished.absolute())
        call(bpy.ops.wm.save_as_mainfile, failure, filepath=filepath, copy=True, compress=True)


def decode(source: Path, target: Path) -> None:
    with silenced():
        mixer.decode(source, target)


def _make_audio_paths_relative(folder: Path, restore: ExitStack) -> None:
    """So that the scene and its audio can move together. Blender itself remaps from a file that was open."""
    base = Path(bpy.data.filepath).parent if bpy.data.filepath else folder
    for sound in bpy.data.sounds:
        if Path(sound.filepath).is_absolute() and not (sound.library or sound.filepath.startswith("//")):
            with suppress(ValueError):  # it is on another drive
                assign(sound, "filepath", "//" + os.path.relpath(sound.filepath, base), restore)


def _import(path: Path) -> None:
    failure, filepath = (
        Notice("cannot-import", "{path}: Blender cannot import it", path=path),
        str(path.absolute()),
    )
    if path.suffix.lower() in (".glb", ".gltf"):
        _import_gltf(path, failure)
    elif path.suffix.lower() == ".vrm":
        with TemporaryDirectory() as folder:
            (model := Path(folder, "avatar.glb")).write_bytes(vrm_file.as_glb(path))
            call(bpy.ops.import_scene.gltf, failure, filepath=str(model), disable_bone_shape=True)
    elif path.suffix.lower() == ".fbx":
        call(bpy.ops.import_scene.fbx, failure, filepath=filepath)
    else:
        raise refusal(
            "avatar-format", "{path}: an avatar must be a .glb, .gltf, .vrm, .fbx or .blend file", path=path
        )


def _import_gltf(path: Path, failure: Notice) -> None:
    try:
        call(bpy.ops.import_scene.gltf, failure, filepath=str(path.absolute()), disable_bone_shape=True)
    except LipSyncError as error:
        if "_meshopt_compression" not in str(error.notice.values.get("cause")):
            raise
        raise refusal(
            "meshopt-packed",
            "{path}: it is packed with meshopt, which this Blender cannot read. "
            "Unpack it first: gltfpack -i FILE -o plain.glb -noq -kn -ke",
            path=path,
        ) from error


def _set_clip_aside(shape_keys: bpy.types.Key) -> None:
    """An imported face clip keys every shape, so it would fight the line. It stays in the file."""
    animation = shape_keys.animation_data
    if animation and animation.action:
        animation.action.use_fake_user = True
        animation.action = None


def _make_mouth(path: Path, part: Object | None) -> None:
    """A head that has a mouth keeps it, so that one command can serve a list of avatars."""
    try:
        make_mouth.make(part or make_mouth.largest_mesh(bpy.context.scene))
    except LipSyncError as error:
        if error.code != "mouth-exists":
            raise LipSyncError(error.notice.about(path)) from None


def _choose(path: Path, others: Collection[Object], options: SceneOptions) -> Avatar:
    """`others` were in the scene before the avatar's file was imported."""
    scene, name = bpy.context.scene, options.object_name
    if name and name not in scene.objects:
        raise refusal("object-unknown", "{path}: there is no object named {name}", path=path, name=name)
    if options.make_mouth:
        _make_mouth(path, scene.objects[name] if name else None)
    if name:
        return avatars.find(scene.objects[name])
    found = [avatar for avatar in avatars.in_scene(scene) if avatar.root not in others]
    ranks = list(map(_rank, found))
    found = [avatar for avatar, rank in zip(found, ranks, strict=True) if rank == max(ranks)]
    if not found:
        raise refusal(
            "no-avatar-in-file",
            "{path}: no avatar: nothing in it has shape keys, bones or drawn mouths",
            path=path,
        )
    if len(found) > 1:
        names = few(sorted(avatar.name for avatar in found))
        raise refusal(
            "several-avatars-in-file",
            "{path}: it has several avatars ({names}). Choose one with --object",
            path=path,
            names=names,
        )
    return found[0]


def _rank(avatar: Avatar) -> tuple[bool, ...]:
    """A file also holds props with armatures or lettered parts, and Rigify's metarig."""
    rig = settings.rig(avatar)
    if not rig.mapping:
        return False, bool(avatar.meshes)
    is_lettered = rig.is_switched and not is_mouth(" ".join((avatar.name, *rig.face_controls)))
    return (
        True,
        bool(avatar.meshes) or (rig.mapping.has_lips and not is_lettered),
        rig.mapping.has_lips or bool(avatar.meshes),
    )
