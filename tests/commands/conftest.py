import os
import subprocess
import sys

import pytest


@pytest.fixture
def command(tmp_path):
    """Runs `eslparity ...` in an empty folder. Keywords are environment variables."""

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "eslparity", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
        )

    return run


@pytest.fixture
def no_r(tmp_path_factory):
    return {"ESLPARITY_HOME": tmp_path_factory.mktemp("home"), "ESLPARITY_R": "private"}
