import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def run():
    """Run a program with nothing of the checkout on its path, and require an exit status."""

    def run(*command, status=0, cwd=None, **variables):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd,
            env={name: str(value) for name, value in environment.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=1800,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    return run
