"""The parts of the suite that CI repeats away from bpy 4.5 on Linux, where all of it runs.

A pattern names files under `tests/`, and after `::` some of their tests.
"""

import re
from fnmatch import fnmatch
from pathlib import Path

TESTS = Path(__file__).parent
THE_ZIP = "scripts/test_build_extension.py::test_the_extension_works_in_this_version_of_bpy*"

PARTS = {
    # Blender 5 also brings numpy 2 and Python 3.13, so the arithmetic and the readers run again.
    # So does each other file that imports bpy.
    "newest": [
        "blender/*",
        "cli/batch/test_running.py",
        "cli/test_analyze.py",
        "dialog/*",
        "formats/*",
        "motion/*",
        "rigs/*",
        "speech/test_hearing.py",
        "speech/test_sound.py",
        "speech/test_words.py",
        THE_ZIP,
    ],
    # Blender 4.2 differs in its actions, Grease Pencil and exporters.
    "oldest": ["blender/*", "cli/test_bake.py", "cli/test_demo.py", THE_ZIP],
    # Wine is slow, so it runs what touches files, paths, processes and native libraries.
    "windows": [
        "blender/test_baking.py",
        "blender/test_files.py",
        "blender/test_real_edits.py",
        "cli/batch/test_job_list.py",
        "cli/batch/test_planning.py",
        "cli/test_analyze.py",
        "cli/test_backups.py",
        "cli/test_demo.py",
        "cli/test_words.py",
        "speech/test_kernels.py",
        "speech/test_sound.py",
        "test_files.py",
        "test_windows.py",
        THE_ZIP,
    ],
}
# These import bpy, but test what is the same with every version.
ALIKE = ["cli/test_manual.py", "scripts/*"]
# These are slow, and quicker tests cover what they use of Blender. No part repeats them.
SLOW = [
    "blender/headless/test_engines_page.py::*",
    "blender/test_acting.py::*",
    "blender/test_any_order.py::*",
    "cli/test_bake.py::test_workers_bake_a_list_with_several_avatars",
    "rigs/test_real_avatars.py::test_the_mouth_table*",
    "rigs/test_real_characters.py::*",
]


def has_file(part, path):
    name = path.relative_to(TESTS).as_posix()
    listed = any(fnmatch(name, pattern.partition("::")[0]) for pattern in PARTS[part])
    return listed or _is_added_for_bpy(part, path)


def has_test(part, path, test):
    name = f"{path.relative_to(TESTS).as_posix()}::{test}"
    listed = any(fnmatch(name, pattern if "::" in pattern else f"{pattern}::*") for pattern in PARTS[part])
    return (listed or _is_added_for_bpy(part, path)) and not any(fnmatch(name, slow) for slow in SLOW)


def _is_added_for_bpy(part, path):
    name = path.relative_to(TESTS).as_posix()
    if part != "newest" or any(fnmatch(name, pattern) for pattern in ALIKE):
        return False
    return bool(re.search(r'import bpy|importorskip\("bpy"\)', path.read_text(encoding="utf-8")))
