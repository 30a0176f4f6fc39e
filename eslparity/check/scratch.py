"""Copy a script's folder, so that what the script writes there changes nothing of the user's."""

import contextlib
import itertools
import shutil
from pathlib import Path

from eslparity.check.document import Document, files_under
from eslparity.errors import InputError
from eslparity.r.process import FOLDER_PREFIX

MOST_FILES = 2_000
_MOST_SEARCHED = 50_000


def copy_folder(document: Document, scratch: Path, limit_bytes: float) -> bool:
    """Returns whether all was copied. From a larger folder come only the files that the script names."""
    folder = document.path.parent
    # A temporary folder may lie inside the script's, and must not be copied into itself.
    ours = (path for path in files_under(folder) if not any(map(_is_worker_folder, path.parts[len(folder.parts) :])))
    sizes = {path: path.stat().st_size for path in itertools.islice(ours, _MOST_SEARCHED) if path.is_file()}
    whole = len(sizes) <= MOST_FILES and sum(sizes.values()) <= limit_bytes
    if not whole:
        text = "\n".join(document.lines)
        sizes = {path: size for path, size in sizes.items() if "." in path.name and path.name in text}
        if sum(sizes.values()) > limit_bytes:
            raise InputError(
                f"The files that the script names take {sum(sizes.values()) / 1e6:.0f} MB, and the scratch"
                f" copy is limited to {limit_bytes / 1e6:g} MB. Raise --scratch."
            )
    scratch.mkdir(parents=True)
    for inner in folder.iterdir() if whole else ():
        if inner.is_dir() and not _is_worker_folder(inner.name):
            (scratch / inner.name).mkdir()  # an empty one may be waiting for the script's figures
    for path in sizes:
        copy = scratch / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(PermissionError, FileNotFoundError):  # the script could not read it either
            shutil.copyfile(path, copy)
    return whole


def _is_worker_folder(name: str) -> bool:
    return name.startswith(FOLDER_PREFIX)
