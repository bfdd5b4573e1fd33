"""`blender -c lipsync …`: the whole command line, wherever the extension is enabled."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import bpy

_handles: list[object] = []


def run(argv: Sequence[str]) -> int:
    """Run a `lipsync` command inside Blender, and give its exit status."""
    from .. import cli

    # A worker is this Blender started again. The bpy module has no executable: there it is its Python.
    program = [bpy.app.binary_path, *sys.argv[1:]] if bpy.app.binary_path else sys.orig_argv
    return cli.main(argv, relaunch=program)


def register() -> None:
    if not _handles:
        _handles.append(bpy.utils.register_cli_command("lipsync", run))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
