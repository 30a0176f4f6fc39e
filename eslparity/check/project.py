"""Which files around a script are its author's, and from which folder the author ran it.

Nothing marks where one student's folder ends, so a folder counts as someone else's when it holds a script
that this one does not mention.
"""

import contextlib
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from eslparity.check.document import SUFFIXES, read_lines
from eslparity.errors import InputError
from eslparity.r.process import FOLDER_PREFIX

MOST_SEARCHED = 50_000
_MOST_LEVELS = 4
_NOT_HOMEWORK = ("renv", "packrat", "__MACOSX", "node_modules")
_DATA_FOLDER = re.compile(r"(raw.?)?data.*|inputs?", re.IGNORECASE)
_QUOTED = re.compile(
    r""""([^"\0]{1,250})"|'([^'"\0]{1,250})'|\{\{<\s*include\s+(\S+)|^\s*#\|\s*\w+:\s*([^\s"']+)\s*$"""
)


def is_script(path: Path, suffixes: Sequence[str] = SUFFIXES) -> bool:
    # macOS leaves a binary `._name` beside each file that it zips.
    return path.suffix.lower() in suffixes and not path.name.startswith("._") and path.is_file()


def walk(folder: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files' names, but no hidden folder or package library. A link is entered once."""
    entered = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(filter(_is_homework_folder, folders))
        yield Path(parent), names


def files_under(folder: Path) -> Iterator[Path]:
    return (parent / name for parent, names in walk(folder) for name in names)


def _is_homework_folder(name: str) -> bool:
    return not name.startswith((".", FOLDER_PREFIX)) and name not in _NOT_HOMEWORK


def texts_in(lines: Iterable[str]) -> set[str]:
    """The short quoted texts, any of which may be a path, with forward slashes."""
    found = ("".join(groups) for line in lines for groups in _QUOTED.findall(line))
    return {re.sub(r"\\+", "/", text) for text in found if len(text.encode(errors="replace")) < 255}


def at(folder: Path, text: str) -> Path:
    return Path(os.path.normpath(folder / text))


def parts_of(text: str) -> list[str]:
    """Of a path as any system writes it, in one letter case."""
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", text).casefold()) if part not in ("", ".")]


class Project:
    def __init__(self, script: Path, lines: Sequence[str], named_folders: Sequence[Path] = ()) -> None:
        """`named_folders` are those of the command line: any of them may be a whole class."""
        self._given = script
        self.folder = script.parent.resolve()
        self.script = self.folder / script.name
        levels = [self.folder, *self.folder.parents][: _MOST_LEVELS + 1]
        levels = [self.folder, *itertools.takewhile(lambda level: level != Path.home(), levels[1:])]
        holding = [folder for folder in map(Path.resolve, named_folders) if self.folder.is_relative_to(folder)]
        self._named = min(holding, key=lambda folder: len(folder.parts), default=None)
        self.root = next((level for level in levels if markers_in(level)), None)
        """Where RStudio and here::here take the project to start."""
        self._levels = [
            level for level in levels if any(top and level.is_relative_to(top) for top in (self.root, self._named))
        ] or [self.folder]
        self.helpers: list[Path] = []
        """The scripts that it mentions."""
        self.texts = self._with_those_of_helpers(texts_in(lines))
        self._words = {part for text in self.texts for part in parts_of(text)} | set(parts_of(script.name)[-1:])

    @cached_property
    def home(self) -> Path:
        """The highest folder that is the author's alone, or else the script's."""
        if self.root and self._is_within_class(self.root) and markers_in(self.root) != [".git"]:
            return self.root
        home = self.folder
        for level in self._levels[1:]:
            marked = level == self.root and markers_in(level) != [".git"]
            if not (marked or self._is_within_class(level)) or any(map(self._is_anothers, self._branches(level))):
                return home
            if any(map(self._is_others_script, _entries(level))):
                return home
            home = level
        return home

    @cached_property
    def working_folder(self) -> Path:
        """That from which most of its paths lead to something. RStudio runs a project's scripts from the root."""
        in_rstudio = self.root and any(name.lower().endswith(".rproj") for name in markers_in(self.root))
        choices = [self.folder, *(level for level in self._levels if level.is_relative_to(self.home))]
        if self.root and in_rstudio:
            choices.insert(0 if self.root == self.home else len(choices), self.root)
        relative = [text for text in self.texts if text.strip("./ ") and not text.startswith("/")]
        return max(choices, key=lambda folder: sum(os.path.lexists(at(folder, text)) for text in relative))

    @cached_property
    def own(self) -> list[tuple[Path, list[str]]]:
        """The author's folders, each with its files' names."""
        if self._is_within_class(self.home):
            return _bounded(walk(self.home))
        branches = self._branches(self.home)
        kept = [branch for branch in branches if not self._is_anothers(branch)]
        if len(kept) < len(branches):  # a folder with no script in it may then be a student's too
            kept = [branch for branch in kept if self._is_meant(branch)]
        kept += [level for level in self._levels if level.parent == self.home]
        loose = [path for path in _entries(self.home) if not path.is_dir()]
        others = {path.stem for path in loose if self._is_others_script(path)} - {self.script.stem}
        names = [path.name for path in loose if path.stem not in others or parts_of(path.name)[-1] in self._words]
        return _bounded(itertools.chain([(self.home, names)], *map(walk, kept)))

    @cached_property
    def shared(self) -> list[tuple[Path, list[str]]]:
        """What lies above the author's folder and is no other student's, such as the data of the whole class."""
        found: list[tuple[Path, list[str]]] = []
        for level in self._levels:
            if not level.is_relative_to(self.home):
                names = [path.name for path in _entries(level) if path.is_file() and not self._is_others_script(path)]
                found.append((level, names))
                for branch in filter(self._is_meant, self._branches(level)):
                    found += [] if self._is_anothers(branch) else _bounded(walk(branch))
        return found

    def as_named(self, path: Path) -> Path:
        """Another file, spelt as the command line would have led to it."""
        return at(self._given.parent, os.path.relpath(path, self.folder))

    def _with_those_of_helpers(self, texts: set[str]) -> set[str]:
        waiting = sorted(texts)
        for text in waiting:
            for path in (at(level, text) for level in self._levels if text.lower().endswith(SUFFIXES)):
                if path not in (self.script, *self.helpers) and is_script(path):
                    self.helpers.append(path)
                    with contextlib.suppress(InputError, OSError):
                        waiting += sorted(texts_in(read_lines(path)).difference(waiting))
        return set(waiting)

    def _is_within_class(self, folder: Path) -> bool:
        return self._named is not None and folder != self._named and folder.is_relative_to(self._named)

    def _branches(self, level: Path) -> list[Path]:
        """The folders in it, but for the one that leads to the script."""
        folders = (path for path in _entries(level) if _is_homework_folder(path.name) and path.is_dir())
        return [folder for folder in folders if not self.folder.is_relative_to(folder)]

    def _is_meant(self, folder: Path) -> bool:
        return bool(self._words.intersection(parts_of(folder.name)) or _DATA_FOLDER.fullmatch(folder.name))

    def _is_anothers(self, folder: Path) -> bool:
        scripts = filter(is_script, itertools.islice(files_under(folder), MOST_SEARCHED))
        return any(script.name == self.script.name or self._is_others_script(script) for script in scripts)

    def _is_others_script(self, path: Path) -> bool:
        return path.suffix.lower() in SUFFIXES and parts_of(path.name)[-1] not in self._words


def markers_in(folder: Path) -> list[str]:
    names = (path.name for path in _entries(folder))
    return [name for name in names if name in (".here", ".git", "_quarto.yml") or name.lower().endswith(".rproj")]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _bounded(folders: Iterable[tuple[Path, list[str]]]) -> list[tuple[Path, list[str]]]:
    kept, left = [], MOST_SEARCHED
    for folder, names in folders:
        kept.append((folder, names[:left]))
        left -= len(names) + 1
        if left <= 0:
            break
    return kept
