"""blender -b [SCENE.blend] --python scripts/batch.py -- [the options of `lipsync bake`]"""

import importlib
import importlib.util
import os
import sys

import bpy

PACKAGE = "lipsync_addon"


def find_package() -> str | None:
    """The installed extension, whose wheels Blender's own Python lacks; else one that can be imported."""
    addon_utils = importlib.import_module("addon_utils")  # it exists only once bpy is imported
    names = [module.__name__ for module in addon_utils.modules()]
    extensions = [name for name in names if name.startswith("bl_ext.") and name.endswith(f".{PACKAGE}")]
    for name in extensions:
        if name in bpy.context.preferences.addons:  # type: ignore[union-attr]
            return name
    if extensions:  # but disabled, or Blender was given --factory-startup
        bpy.ops.preferences.addon_enable(module=extensions[0])
        return extensions[0]
    return PACKAGE if importlib.util.find_spec(PACKAGE) else None


def main() -> int:
    package = find_package()
    if not package:
        print(
            "error: Lip Sync is not installed in this Blender. Build it with scripts/build_extension.py, "
            "then run: blender -c extension install-file --repo user_default --enable dist/<the zip>",
            file=sys.stderr,
        )
        return 1
    options = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    return importlib.import_module(f"{package}.blender.command").run(["bake", *options])


if __name__ == "__main__":
    status = 1  # after an uncaught error Blender itself would exit with 0
    try:
        status = main()
    except Exception as error:
        print(f"error: {error}", file=sys.stderr)
    if bpy.app.binary_path:
        sys.exit(status)
    sys.stdout.flush()
    if package := find_package():  # the bpy module may hang while Python shuts down
        importlib.import_module(f"{package}.system").exit_at_once(status)
    os._exit(status)
