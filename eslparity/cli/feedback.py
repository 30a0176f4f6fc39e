"""Which file of the `--feedback` folder is whose. A page is replaced only by the same student's."""

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from eslparity.cli.output import head_of, is_report

if TYPE_CHECKING:
    from eslparity.check.roster.authors import Author

_OWNER = re.compile(rb'<meta name="eslparity-owner" content="([0-9a-f ]*)">')
_MOST_MARKS = 50


@dataclass(frozen=True)
class Page:
    path: Path
    owner: str
    """Digests of the student's id, or of where their files lie as seen from the folder."""


def pages_for(authors: Sequence["Author"], folder: Path) -> dict[str, Page]:
    """By the students' labels."""
    earlier: dict[str, set[str]] = {}
    with contextlib.suppress(OSError):
        earlier = {path.name: _marks_in(path) for path in sorted(folder.iterdir()) if is_report(path)}
    by_mark = {mark: name for name, marks in earlier.items() for mark in marks}
    marks = {author.label: _marks_of(author, folder) for author in authors}
    names: dict[str, str] = {}
    for label, own in marks.items():
        if name := next((by_mark[mark] for mark in own if mark in by_mark and by_mark[mark] not in names.values()), ""):
            names[label] = name
    # A page that names no owner is known only by its name, and that of a single script says nothing.
    taken = {name.casefold() for name, found in earlier.items() if found or len(authors) == 1}
    taken |= {name.casefold() for name in names.values()}
    for label in (label for label in marks if label not in names):
        numbered = (f"{label}-{number}.html" for number in itertools.count(2))
        names[label] = next(
            name for name in itertools.chain([f"{label}.html"], numbered) if name.casefold() not in taken
        )
        taken.add(names[label].casefold())
    return {label: Page(folder / name, " ".join(marks[label])) for label, name in names.items()}


def _marks_of(author: "Author", folder: Path) -> list[str]:
    places = [os.path.relpath(os.path.realpath(place), folder.resolve()) for place in author.places[:_MOST_MARKS]]
    texts = [f"{author.name}\0{author.id}"] if author.id else dict.fromkeys(places)
    return [hashlib.sha256(os.fsencode(text)).hexdigest()[:16] for text in texts]


def _marks_in(page: Path) -> set[str]:
    found = _OWNER.search(head_of(page))
    return set(found[1].decode().split()) if found else set()
