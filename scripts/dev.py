#!/usr/bin/env python3
"""Run the demo, the tests or the linters from a fresh clone. Each sets up all that it needs."""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLIENTS = ROOT / "tests" / "blender" / "headless" / "clients"
# Blender version: the Python that it runs on, and what to install.
BLENDERS = {
    "4.5": ("3.11", "bpy==4.5.*"),
    "5": ("3.13", "bpy==5.*"),
    "4.2": ("3.11", "bpy==4.2.*"),
}
# Debian's and Ubuntu's packages: what bpy loads and renders with, and the programs that tests call.
BPY_LIBRARIES = (
    "libegl1 libgl1 libgl1-mesa-dri libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1"
)
TEST_PROGRAMS = "espeak-ng ffmpeg parallel sox xauth xvfb"
# A file's tests stay in one process, since they share fixtures.
ON_ALL_CORES = ["--numprocesses", "logical", "--dist", "loadfile", "--no-loadscope-reorder"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other arguments go to `lipsync demo` or pytest.", allow_abbrev=False
    )
    parser.add_argument("task", choices=["demo", "test", "lint", "setup"], help="setup readies the tests")
    parser.add_argument("--bpy", choices=BLENDERS, help="default: the first whose Python is installed")
    args, rest = parser.parse_known_args()
    if args.task == "lint":
        python = environment("lint", sys.executable, f"{ROOT}[lint]")
        for check in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]):
            run(python, "-m", *check, cwd=ROOT)
        run(python.with_name("lint-imports"), "--no-cache", cwd=ROOT)
    elif args.task == "demo":
        install_system_packages(BPY_LIBRARIES)
        run(blender_environment(args.bpy, str(ROOT)), "-m", "lipsync_addon", "demo", *rest)
    else:
        install_system_packages(f"{BPY_LIBRARIES} {TEST_PROGRAMS}")
        if npm := shutil.which("npm"):
            run(npm, "install", "--no-package-lock", "--no-audit", "--no-fund", cwd=CLIENTS)
        python = blender_environment(args.bpy, f"{ROOT}[test]")
        os.environ.setdefault("LIPSYNC_ENCODER", str(ROOT / "build" / "encoder"))
        if subprocess.run([python, "-m", "lipsync_addon", "download"], cwd=ROOT).returncode:
            print("Going on without the encoder. The tests that need it will be skipped.", flush=True)
        if args.task == "test":
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has a process already
            run(python, "-m", "pytest", *ON_ALL_CORES, *rest, cwd=ROOT)


def blender_environment(wanted: str | None, project: str) -> Path:
    choices = {name: BLENDERS[name] for name in ([wanted] if wanted else BLENDERS)}
    for name, (version, requirement) in choices.items():
        if python := find_python(version):
            return environment(f"bpy{name}", python, project, requirement)
    versions = " or ".join(sorted({version for version, _ in choices.values()}))
    sys.exit(f"Blender's Python module needs Python {versions}. Install it, and run this again.")


def find_python(version: str) -> str | None:
    if version == f"{sys.version_info.major}.{sys.version_info.minor}":
        return sys.executable
    for command in ([f"python{version}"], ["py", f"-{version}"]):
        if shutil.which(command[0]):
            found = subprocess.run(
                [*command, "-c", "import sys; print(sys.executable)"],
                env={**os.environ, "PYENV_VERSION": version},  # pyenv hides the versions not chosen
                capture_output=True,
                text=True,
            )
            if found.returncode == 0:
                return found.stdout.strip()
    return None


def environment(name: str, base_python: str, project: str, *requirements: str) -> Path:
    """The Python of a virtual environment in the clone, with the project installed in place."""
    folder = ROOT / f".venv-{name}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        run(base_python, "-m", "venv", folder)
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", "--editable", project, *requirements)
    return python


def install_system_packages(names: str) -> None:
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${Package}=${db:Status-Status} ", *names.split()]
    states = subprocess.run(query, capture_output=True, text=True).stdout.split()
    missing = [name for name in names.split() if f"{name}=installed" not in states]
    if not missing:
        return
    install = ["apt-get", "install", "--yes", "--quiet", "--no-install-recommends", *missing]
    sudo = ["sudo"] if os.geteuid() else []
    if sudo and not (shutil.which("sudo") and sys.stdin.isatty()):
        print("Going on without some system packages. To add them, run as root:", *install, flush=True)
        return
    subprocess.run([*sudo, "apt-get", "update", "--quiet"])  # one dead source need not stop the install
    run(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install)


def run(*command: str | Path, cwd: Path | None = None) -> None:
    print("+", shlex.join(map(str, command)), flush=True)
    if status := subprocess.run(command, cwd=cwd).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main()
