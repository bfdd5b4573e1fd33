from fnmatch import fnmatch

import pytest

from tests import parts

FILES = {path.relative_to(parts.TESTS).as_posix(): path for path in parts.TESTS.rglob("test_*.py")}


@pytest.mark.parametrize("part", parts.PARTS)
def test_no_renamed_file_or_test_has_dropped_out_of_a_part(part):
    for pattern in (*parts.PARTS[part], *parts.SLOW):
        files, _, test = pattern.partition("::")
        sources = [path.read_text(encoding="utf-8") for name, path in FILES.items() if fnmatch(name, files)]
        assert any(f"def {test.rstrip('*')}" in source for source in sources), pattern


def test_what_imports_bpy_runs_on_the_newest_blender_too():
    assert parts.has_file("newest", FILES["cli/test_preview.py"])
    assert not parts.has_file("newest", FILES["cli/test_main.py"])
    assert not parts.has_test("newest", FILES["scripts/test_build_extension.py"], "test_another")
