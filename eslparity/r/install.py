"""Build the private R from conda-forge.

A conda prefix cannot be moved, so each installation goes into a new folder, and the pointer file is
switched to it once R has started there. An interrupted run therefore leaves the previous R working.
Files are hard links into the package cache, so a new folder costs seconds and little disk.
"""

import asyncio
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import rattler
from filelock import FileLock, Timeout
from rattler.exceptions import SolverError

from eslparity.errors import EslparityError, InputError, RUnavailableError
from eslparity.r.files import write_atomically
from eslparity.r.home import PrivateR, home, pointer, private_r
from eslparity.r.session import RSession

_BASE = ("r-base 4.5.*", "r-mass", "r-class", "r-boot", "rpy2", "python", "numpy")
_FOLDER_PREFIX = "r-env-"


def install(packages: Sequence[str], say: Callable[[str], None], *, show_progress: bool) -> PrivateR:
    """Make sure that a private R with these R packages exists."""
    for package in packages:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", package):
            raise InputError(f"{package!r} is not the name of an R package. Give it as library() takes it.")
    if re.search(r"\s", str(home())):
        raise InputError(f"R cannot run from {home()}, which has a space. Set ESLPARITY_HOME to a path with none.")
    home().mkdir(parents=True, exist_ok=True)
    lock = FileLock(home() / "install.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say("Waiting for another `eslparity r install` to finish.")
        lock.acquire()
    try:
        current = private_r()
        missing = _missing(current, packages) if current else None
        if current and missing == []:
            say("Already installed.")
            return current
        added = sorted({*(current.packages if current else ()), *(missing or packages)})
        return _build(current, added, say, show_progress)
    finally:
        lock.release()


def _missing(private: PrivateR, packages: Sequence[str]) -> list[str] | None:
    """The packages that this R lacks, or None if it no longer starts."""
    try:
        with RSession(private.installation) as session:
            present = {name.lower() for name in session.call("installed_packages")}
    except RUnavailableError:
        return None
    return [package for package in packages if package.lower() not in present]


def _build(current: PrivateR | None, packages: list[str], say: Callable[[str], None], show_progress: bool) -> PrivateR:
    # The R that is being replaced stays until the next installation, since workers may be running on it.
    for folder in home().glob(f"{_FOLDER_PREFIX}*"):
        if current is None or folder != current.prefix:
            shutil.rmtree(folder, ignore_errors=True)
    say("Resolving R 4.5 on conda-forge.")
    records = asyncio.run(_solve(current, packages))
    megabytes = sum(record.size or 0 for record in records) / 1e6
    say(f"Installing {len(records)} packages into {home()} ({megabytes:.0f} MB to fetch, less if cached).")
    built = PrivateR(Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX, dir=home())), tuple(packages))
    try:
        asyncio.run(rattler.install(records, built.prefix, home() / "cache", show_progress=show_progress))
    except Exception as problem:  # rattler's errors share no base class
        raise EslparityError(f"Installing R failed: {problem}. Check the network and disk, then retry.") from None
    RSession(built.installation).close()
    write_atomically(pointer(), json.dumps({"prefix": built.prefix.name, "packages": packages}))
    return built


async def _solve(current: PrivateR | None, packages: list[str]) -> list[rattler.RepoDataRecord]:
    installed = (current.prefix / "conda-meta").glob("*.json") if current else ()
    try:
        return await rattler.solve(
            ["conda-forge"],
            [*_BASE, *(f"r-{package.lower()}" for package in packages)],
            gateway=rattler.Gateway(cache_dir=home() / "cache" / "index"),
            locked_packages=[rattler.PrefixRecord.from_path(path) for path in installed],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
    except SolverError as problem:
        named = [package for package in packages if f"r-{package.lower()} " in str(problem)]
        raise InputError(
            f"conda-forge has no build of {', '.join(named) or 'R 4.5'} for this machine's R 4.5."
            " Check the spelling, or use your own R with the `r` extra."
        ) from None
    except Exception as problem:
        raise EslparityError(f"Could not reach conda-forge: {problem}. Check the network, then retry.") from None
