"""The template's side of `eslparity.r.template`. Its standard input is a socket."""

import contextlib
import gc
import os
import shutil
import socket
from pathlib import Path
from typing import Any


def serve_forks(base: Any, console: str) -> str:
    """Returns only in a fork, which then has the pipes and the folder that it was sent. That folder is the result."""
    control = socket.socket(fileno=os.dup(0))
    reader = _descriptor_of(console)
    shutil.rmtree(base["tempdir"]()[0])  # so that each fork makes its own
    gc.freeze()  # or Python's collector would copy every page into each fork
    while True:
        name, pipes, _, _ = socket.recv_fds(control, 4096, 3)
        if not name:
            shutil.rmtree(Path.cwd(), ignore_errors=True)
            os._exit(0)
        pid = os.fork()
        if pid == 0:
            break
        for pipe in pipes:
            os.close(pipe)
        with contextlib.suppress(OSError):
            control.recv(1)  # the fork is not reaped before it is asked for, so that its number stays its own
            control.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))

    os.setsid()
    control.send(b"%d" % os.getpid())
    control.close()
    for number, pipe in enumerate(pipes):
        os.dup2(pipe, number)
        os.close(pipe)
    folder = os.environ["TMPDIR"] = os.fsdecode(name)
    os.chdir(folder)
    base["tempdir"](check=True)
    own_console = os.open(console, os.O_RDONLY | os.O_CREAT, 0o600)
    os.dup2(own_console, reader)
    os.close(own_console)
    return folder


def _descriptor_of(name: str) -> int:
    """That on which R has opened the file."""
    return next(int(link.name) for link in Path("/proc/self/fd").iterdir() if link.exists() and link.samefile(name))
