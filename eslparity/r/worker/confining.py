"""Confines the process that is about to run a script. The private Python borrows landlockpy from eslparity's."""

import contextlib
import ctypes
import importlib
import os
import sys
from pathlib import Path
from typing import Any

LIBRARY_VARIABLE = "ESLPARITY_LANDLOCK"
"""Names the folder that holds landlockpy."""

_CAPABILITIES_VERSION = 0x20080522
_PAST_LANDLOCK = {"CAP_SYS_RAWIO": 17, "CAP_SYS_ADMIN": 21, "CAP_PERFMON": 38}


def load_landlock() -> Any:
    """Once, before any fork."""
    sys.path.append(os.environ.pop(LIBRARY_VARIABLE))
    try:
        landlock = importlib.import_module("landlockpy")
    finally:
        sys.path.pop()
    with contextlib.suppress(OSError):
        landlock.supported()  # which finds the C library
    return landlock


def confine(landlock: Any, cell: dict[str, Any]) -> None:
    """It cannot be undone, and holds for every process that the script starts."""
    os.environb[b"HOME"] = cell["home"]
    if not cell["by_kernel"]:
        return
    _drop_capabilities()
    rights = landlock.AccessFS
    to_read = rights.EXECUTE | rights.READ_FILE | rights.READ_DIR
    # eslparity itself reads and writes in the scratch folder, so no link there may lead out of it.
    to_write = rights(sum(rights)) & ~(rights.MAKE_SYM | rights.MAKE_CHAR | rights.MAKE_BLOCK)
    of_a_file = rights.EXECUTE | rights.READ_FILE | rights.WRITE_FILE | rights.TRUNCATE | rights.IOCTL_DEV
    with landlock.Ruleset(handled_net=landlock.AccessNet.NONE, scoped=landlock.Scope.SIGNAL) as ruleset:
        for names, granted in (([*cell["readable"], b"/proc"], to_read), (cell["writable"], to_write)):
            for path in (Path(os.fsdecode(name)) for name in names):
                with contextlib.suppress(
                    FileNotFoundError, PermissionError
                ):  # then the script could not open it either
                    ruleset.allow_path(path, granted if path.is_dir() else granted & of_a_file)
        ruleset.restrict(landlock.RestrictFlag.TSYNC)


def _drop_capabilities() -> None:
    """With these, root could read the memory and environment of other processes in /proc."""
    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0)
    sets = ((ctypes.c_uint32 * 3) * 2)()  # effective, permitted and inheritable, for each 32 capabilities
    if libc.capget(header, sets) == 0:
        for number in _PAST_LANDLOCK.values():
            sets[number // 32][:] = [each & ~(1 << number % 32) for each in sets[number // 32]]
        if libc.capset(header, sets) == 0:
            return
    raise OSError(ctypes.get_errno(), "the script's capabilities could not be dropped")
