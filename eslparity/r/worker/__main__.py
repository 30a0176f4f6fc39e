"""Read pickled requests on standard input, and write pickled messages on standard output."""

import contextlib
import ctypes
import importlib
import importlib.metadata
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

_CONSOLE = "console"
"""The file from which R's own top level reads. The script driver fills it once R has started."""


def serve(job: str, reference: str, folder: str) -> None:
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    incoming, outgoing = _take_over_pipes()
    threading.Thread(target=_listen, args=(incoming, requests, folder), daemon=True).start()

    def send(message: Any) -> None:
        pickle.dump(message, outgoing, protocol=5)
        outgoing.flush()

    rinterface = _start_r(job)
    trees = importlib.import_module("trees")  # by file name: the package is not installed in this Python
    base = rinterface.baseenv
    code = base["new.env"](parent=base["parent.env"](rinterface.globalenv))
    base["sys.source"](str(Path(reference, "bridge.R")), code)

    versions, missing = code["handshake"](importlib.metadata.version("rpy2"))
    send(({name: str(value[0]) for name, value in zip(versions.names, versions, strict=True)}, missing[0]))
    if job == "script":
        _run_script(rinterface, trees, Path(reference), requests.get, send)
    while True:
        send(trees.flatten(code["respond"](trees.build(requests.get()))))


def _start_r(job: str) -> Any:
    from rpy2 import rinterface

    options = ("eslparity", "--vanilla", "--no-echo")
    if job == "script":
        Path(_CONSOLE).touch()
        rinterface.embedded.set_initoptions((*options, f"--file={_CONSOLE}"))
        # R keeps its own console and its own guard against endless recursion, as under Rscript.
        rinterface.initr(interactive=False, _want_setcallbacks=False, _c_stack_limit=0)
    else:
        rinterface.embedded.set_initoptions(options)
        rinterface.initr(interactive=False)
    return rinterface


def _run_script(
    rinterface: Any, trees: Any, reference: Path, receive: Callable[[], Any], send: Callable[[Any], None]
) -> None:
    """Hand the process over to R's top level, which sends events and never returns."""
    from rpy2 import situation

    def deliver(kind: Any, event: Any) -> Any:
        if kind[0] == "statement":
            os.write(2, b"\0\x1e")  # parts the output by statement
        send((kind[0], trees.flatten(event)))
        if kind[0] == "question":
            return trees.build_plain(receive())
        return kind  # rpy2 wants a vector back

    base = rinterface.baseenv
    # Nothing that a script defines or attaches can mask a name that the driver uses.
    code = base["new.env"](parent=base)
    for path in (reference / "bridge.R", *sorted(reference.glob("capture/*.R"))):
        base["sys.source"](str(path), code)
    callback = rinterface.rternalize(deliver)  # named, because R's handle does not keep it alive
    code["deliver"] = callback
    code["run"]["methods_folder"] = rinterface.StrSexpVector([str(reference / "methods")])
    code["prepare"](trees.build_plain(receive()), _CONSOLE)
    ctypes.CDLL(situation.get_rlib_path(os.environ["R_HOME"], os.uname().sysname)).run_Rmainloop()


def _take_over_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the pipes for the protocol. What R prints goes to standard error, and what it reads is empty."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(incoming: IO[bytes], requests: queue.SimpleQueue[Any], folder: str) -> None:
    """A closed pipe means that the parent is gone: follow it, even from inside an endless R loop."""
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(incoming))
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    serve(*sys.argv[1:])
