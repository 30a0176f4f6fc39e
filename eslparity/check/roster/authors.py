"""A student as reports know them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Author:
    name: str
    id: str
    """As the course system gives it, or empty."""
    label: str
    """Can be the name of a file, and is no other student's."""
    files: tuple[str, ...]
    """Those that get a result: the scripts, and the work that cannot be run."""
    earlier: tuple[str, ...] = ()
    """The work that a later attempt has replaced."""
    not_run: tuple[str, ...] = ()
    """The documents that came with the scripts."""
    places: tuple[Path, ...] = ()
    """Their files and folders, by which a later run knows a student who has no id."""
