"""knitr hands over bare code. This finds where that code is written."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from eslparity.check.document import Document, Place, read_lines
from eslparity.check.scratch import ScratchCopy
from eslparity.errors import InputError

_QUARTO_INLINE = re.compile(r"(?<!`)`\{r\} ")
_QUARTO_INCLUDE = re.compile(r"""^\s*\{\{<\s*include\s+["']?([^"'`\\]+?)["']?\s*>\}\}\s*$""")


class SourceMap:
    def __init__(self, document: Document, scratch: ScratchCopy) -> None:
        self._document = document
        self._scratch = scratch
        self._spans = {scratch.project.script: range(len(document.lines))}
        self.read_by_script: list[Path] = list(scratch.project.helpers)
        """Files from which code may come."""

    def write_for_knitr(self) -> Path:
        """The document as UTF-8, and with what Quarto would have rewritten first. No line moves."""
        lines = self._document.lines
        if self._document.path.suffix.lower() == ".qmd":
            lines = [_QUARTO_INLINE.sub("`r ", line) for line in lines]
            lines = [_QUARTO_INCLUDE.sub(r'`r knitr::knit_child("\1", quiet = TRUE)`', line) for line in lines]
        copy = self._scratch.mirror(self._scratch.project.script)
        copy.write_text("\n".join(lines), encoding="utf-8", errors="replace")
        return copy

    def place(self, role: str, text: list[str], file: Path, first: int, last: int) -> int:
        """The number of the first line of `text`, which knitr met between those lines of that file."""
        document = self._document
        span = self._span(self._scratch.real(file))
        near = span[first - 1 : last] or span[:1] or range(1)
        if role == "prose":
            start = self._find(text, near)
            if start is not None or file.suffix.lower() == ".qmd":
                document.mark_prose(near.start + 1, near.stop)
        if role != "chunk":
            return near.start + 1
        start = next(
            (found for lines in self._homes(text, near) if (found := self._find(text, lines)) is not None), None
        )
        if start is None:
            start = self._assemble(text, near)
        document.code.update(range(start + 1, start + len(text) + 1))
        return start + 1

    def _assemble(self, text: list[str], near: range) -> int:
        """Code that is put together from several places, as by `<<chunk>>`, gets new lines that point at them."""
        document, places = self._document, list[Place]()
        while len(places) < len(text):
            rest = text[len(places) :]
            homes = [near, *self._homes(rest[:1], near)]
            runs = ((_matching(rest, document.lines, start), start) for lines in homes for start in lines)
            length, start = max(runs, key=lambda run: run[0])
            places += document.places[start : start + length] or [document.places[near.start]]
        document.lines += text
        document.places += places
        return len(document.lines) - len(text)

    def _homes(self, text: list[str], near: range) -> Iterator[range]:
        """Where to look, the likeliest first. Another file joins the document only if it has the text."""
        yield near
        yield from list(self._spans.values())
        for path in self.read_by_script:
            lines = [] if path in self._spans else self._read(path)
            if any(_matching(text, lines, start) == len(text) for start in range(len(lines))):
                yield self._span(path)

    def _find(self, text: list[str], lines: range) -> int | None:
        return next((start for start in lines if _matching(text, self._document.lines, start) == len(text)), None)

    def _span(self, path: Path) -> range:
        if path not in self._spans:
            if not self._scratch.mirror(path).is_file():
                meant = self._scratch.meanings(str(path), self._scratch.mirror(self._scratch.project.folder))
                return self._span(self._scratch.real(meant[0])) if meant else range(0)
            first = self._document.add(self._read(path), self._scratch.project.as_named(path))
            self._spans[path] = range(first - 1, len(self._document.lines))
        return self._spans[path]

    def _read(self, path: Path) -> list[str]:
        with contextlib.suppress(InputError, OSError):
            return read_lines(self._scratch.mirror(path))
        return []


def _matching(text: list[str], lines: list[str], start: int) -> int:
    """How many lines of `text` stand at `start`. knitr takes away a chunk's indentation and quotation marks."""
    count = 0
    while count < len(text) and start + count < len(lines) and _bare(text[count]) == _bare(lines[start + count]):
        count += 1
    return count


def _bare(line: str) -> str:
    return line.lstrip(" \t>").rstrip()
