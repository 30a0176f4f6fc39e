"""Answer pickled requests on standard input with pickled replies on standard output."""

import contextlib
import importlib
import importlib.metadata
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
from typing import IO, Any


def serve(bridge_path: str, folder: str) -> None:
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    incoming, outgoing = _take_over_pipes()
    threading.Thread(target=_listen, args=(incoming, requests, folder), daemon=True).start()

    from rpy2 import rinterface

    rinterface.embedded.set_initoptions(("eslparity", "--vanilla", "--no-echo"))
    rinterface.initr(interactive=False)
    trees = importlib.import_module("trees")  # by file name: the package is not installed in this Python
    base = rinterface.baseenv
    code = base["new.env"](parent=base["parent.env"](rinterface.globalenv))
    base["sys.source"](bridge_path, code)

    reply = code["handshake"](importlib.metadata.version("rpy2"))
    while True:
        pickle.dump(trees.flatten(reply), outgoing, protocol=5)
        outgoing.flush()
        reply = code["respond"](trees.build(requests.get()))


def _take_over_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the pipes for the protocol. What R prints goes to the log, and what it reads is empty."""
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
