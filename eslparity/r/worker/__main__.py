"""Read pickled requests on standard input, and write pickled messages on standard output."""

import ctypes
import importlib
import importlib.metadata
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_CONSOLE = "console"
"""The file from which R's own top level reads. The script driver fills it once R has started."""


def serve(job: str, reference: str, folder: str) -> None:
    """`job` is "calls", "script", or "template": a script's worker that waits to be forked for each script."""
    connect = importlib.import_module("channel").connect  # by file name: the package is not installed in this Python
    if job != "template":
        receive, send = connect(folder)
    rinterface = _start_r(job)
    trees = importlib.import_module("trees")
    base = rinterface.baseenv
    code = base["new.env"](parent=base["parent.env"](rinterface.globalenv))
    base["sys.source"](str(Path(reference, "bridge.R")), code)
    versions, missing = code["handshake"](importlib.metadata.version("rpy2"))
    folders = [sys.prefix, sys.base_prefix, *code["own_folders"]()]
    greeting = {name: str(value[0]) for name, value in zip(versions.names, versions, strict=True)}, missing[0], folders
    if job == "calls":
        send(greeting)
        while True:
            send(trees.flatten(code["respond"](trees.build(receive()))))

    driver = _Driver(rinterface, trees, Path(reference))
    if job == "template":
        receive, send = connect(importlib.import_module("forking").serve_forks(base, _CONSOLE))
    send(greeting)
    driver.run(receive, send)


def _start_r(job: str) -> Any:
    from rpy2 import rinterface

    options = ("eslparity", "--vanilla", "--no-echo")
    if job != "calls":
        Path(_CONSOLE).touch()
        rinterface.embedded.set_initoptions((*options, f"--file={_CONSOLE}"))
        # R keeps its own console and its own guard against endless recursion, as under Rscript.
        rinterface.initr(interactive=False, _want_setcallbacks=False, _c_stack_limit=0)
    else:
        rinterface.embedded.set_initoptions(options)
        rinterface.initr(interactive=False)
    return rinterface


class _Driver:
    """Our R code that runs a script. What is the same for every script is done before one is known."""

    def __init__(self, rinterface: Any, trees: Any, reference: Path) -> None:
        from rpy2 import situation

        self._trees = trees
        self._confining = importlib.import_module("confining")
        self._landlock = self._confining.load_landlock()
        self._early: list[Any] = []
        self._send: Callable[[Any], None] = self._early.append
        self._library = ctypes.CDLL(situation.get_rlib_path(os.environ["R_HOME"], os.uname().sysname))
        base = rinterface.baseenv
        # Nothing that a script defines or attaches can mask a name that the driver uses.
        self._code = base["new.env"](parent=base)
        for path in (reference / "bridge.R", *sorted(reference.glob("capture/*.R"))):
            base["sys.source"](str(path), self._code)
        # It is kept, because R's handle does not keep it alive.
        self._callback = rinterface.rternalize(lambda kind, event: self._deliver(kind, event))
        self._code["deliver"] = self._callback
        self._code["run"]["methods_folder"] = rinterface.StrSexpVector([str(reference / "methods")])
        self._code["equip"]()

    def run(self, receive: Callable[[], Any], send: Callable[[Any], None]) -> None:
        """Hand the process over to R's top level, which sends events and never returns."""
        self._receive, self._send = receive, send
        for message in self._early:
            send(message)
        request = receive()
        self._confining.confine(self._landlock, request["cell"])
        self._code["prepare"](self._trees.build_plain(request), _CONSOLE)
        self._library.run_Rmainloop()

    def _deliver(self, kind: Any, event: Any) -> Any:
        if kind[0] == "statement":
            os.write(2, b"\0\x1e")  # parts the output by statement
        self._send((kind[0], self._trees.flatten(event)))
        if kind[0] == "question":
            return self._trees.build_plain(self._receive())
        return kind  # rpy2 wants a vector back


if __name__ == "__main__":
    serve(*sys.argv[1:])
