"""Starting R and fitting our probes takes longer than most homework runs. For a class it is done once a job.

The template is an R that has run no script and never will. Each script gets a fork of it, with its own process
group, pipes and temporary folder, so that nothing passes from one script to the next.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from eslparity.r.home import REFERENCE, Installation
from eslparity.r.process import FOLDER_PREFIX, START_SECONDS, WORKER, Child, Worker

CAN_FORK = sys.platform == "linux"
"""The system libraries of macOS do not survive a fork."""


class Template:
    """It serves one script at a time."""

    def __init__(self, r: Installation, environment: Mapping[str, str]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True)
        folder = self._folder.name
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(START_SECONDS)
        with theirs:
            self._process = subprocess.Popen(
                [r.python, WORKER, "template", REFERENCE, folder],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env={**environment, "TMPDIR": folder},
                start_new_session=True,
            )

    def fork(self, folder: Path) -> Child | None:
        """None if the template is gone. A worker that is started in the usual way then works, or says why not."""
        (their_in, stdin), (stdout, their_out), (stderr, their_errors) = os.pipe(), os.pipe(), os.pipe()
        try:
            socket.send_fds(self._control, [os.fsencode(folder)], [their_in, their_out, their_errors])
            return _Fork(int(self._control.recv(32)), self._control, stdin, stdout, stderr)
        except (OSError, ValueError):
            for end in (stdin, stdout, stderr):
                os.close(end)
            self.close()
            return None
        finally:
            for end in (their_in, their_out, their_errors):
                os.close(end)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._control.close()
        self._folder.cleanup()


class _Fork:
    def __init__(self, pid: int, control: socket.socket, stdin: int, stdout: int, stderr: int) -> None:
        self.pid = pid
        self.returncode: int | None = None
        self.stdin: IO[bytes] | None = os.fdopen(stdin, "wb")
        self.stdout: IO[bytes] | None = os.fdopen(stdout, "rb")
        self.stderr: IO[bytes] | None = os.fdopen(stderr, "rb")
        self._control = control

    def wait(self) -> int:
        if self.returncode is None:
            self.returncode = 1
            with contextlib.suppress(OSError, ValueError):  # the template is gone, and the status with it
                self._control.send(b"?")
                self.returncode = int(self._control.recv(32))
        return self.returncode


class ScriptWorker(Worker):
    def __init__(self, r: Installation, environment: Mapping[str, str], template: Template | None) -> None:
        self._template = template
        super().__init__(r, "script", environment)

    def _start(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> Child:
        return (self._template and self._template.fork(self.folder)) or super()._start(command, environment)
