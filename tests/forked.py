"""Runs `python -m ...` in a process of its own, forked from one that has done the seconds of importing.

Python has started already, so a test of the locale, of imports or of the streams' encoding needs a real process.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["eslparity.cli", "eslparity.check.batch", "eslparity.verify.verification", "pytest", "scipy.stats"]
)


def eslparity(folder, /, *arguments, **environment):
    return module("eslparity", folder, *arguments, **environment)


def module(name, folder, /, *arguments, **environment):
    """As subprocess.run with text captured. Keywords are environment variables."""
    command = [name, *map(str, arguments)]
    environment = os.environ | {variable: str(value) for variable, value in environment.items()}
    with tempfile.TemporaryDirectory() as streams:
        paths = [Path(streams, stream) for stream in ("out", "error")]
        process = _CONTEXT.Process(target=_main, args=(command, folder, environment, paths))
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        return subprocess.CompletedProcess(command, process.exitcode, *(path.read_text("utf-8") for path in paths))


def _main(command, folder, environment, paths):
    for stream, path in zip((sys.stdout, sys.stderr), paths, strict=True):
        with path.open("wb") as file:
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.path, tempfile.tempdir = command, [str(Path.cwd()), *sys.path], None
    try:
        runpy.run_module(command[0], run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()
