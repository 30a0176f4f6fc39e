"""Which scripts are one student's. A page of feedback must show nobody else's, so in doubt each script stands alone."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

MOST_SCRIPTS = 8
"""A folder with more is a section, and no student's."""

_CANVAS = re.compile(r"([^_]+)_(?:late_)?(\d+)_\d+_.+", re.IGNORECASE)
_MOODLE = re.compile(r"_(\d+_)?assignsubmission_\w*$")


def students_of(files: Sequence[str]) -> dict[str, list[str]]:
    """By a name that is made from the path, and that can be a file's on any system."""
    paths = {file: PurePath(os.path.normpath(Path(file).absolute())) for file in files}
    if not paths:
        return {}
    top = PurePath(os.path.commonpath([path.parent for path in paths.values()]))
    named: dict[str, list[str]] = {}
    taken: Counter[str] = Counter()
    groups = _groups({file: path.relative_to(top).parts for file, path in paths.items()})
    order = {file: at for at, file in enumerate(files)}
    for parts, own in sorted(groups, key=lambda group: order[group[1][0]]):
        name = re.sub(r'[\0-\x1f\x7f<>:"\\|?*]', "_", "-".join(parts)).encode()[:200].decode(errors="ignore")
        name = name.lstrip(".") or "_"
        while taken[name.casefold()]:
            taken[name.casefold()] += 1
            name = f"{name}-{taken[name.casefold()]}"
        taken[name.casefold()] = 1
        named[name] = own
    return named


def _groups(files: dict[str, tuple[str, ...]]) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Of the files under one folder, with their paths from there."""
    folders: dict[str, dict[str, tuple[str, ...]]] = {}
    downloads: dict[tuple[str, ...], list[str]] = {}
    for file, (first, *rest) in files.items():
        if rest:
            folders.setdefault(first, {})[file] = tuple(rest)
        elif canvas := _CANVAS.fullmatch(first):
            downloads.setdefault(canvas.groups(), []).append(file)
        else:
            yield (PurePath(first).stem,), [file]
    for (student, _), own in downloads.items():
        yield (student,), own
    layouts = Counter(frozenset(own.values()) for own in folders.values())
    plain = sum(len(own) == 1 or layouts[frozenset(own.values())] > 1 for own in folders.values())
    is_a_folder_each = 2 * plain > len(folders)
    for name, inside in folders.items():
        if _MOODLE.search(name) or len(inside) == 1 or (is_a_folder_each and len(inside) <= MOST_SCRIPTS):
            yield (_MOODLE.sub("", name),), list(inside)
        else:
            yield from (((name, *parts), group) for parts, group in _groups(inside))
