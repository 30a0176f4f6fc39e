"""From the cells of a column to numbers, TRUE and FALSE, or a factor, as `read.csv` decides it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.syntax import Node
from eslparity.models.collation import collation_key
from eslparity.models.formatting import as_text
from eslparity.tables.grids import Cell

Mark = Literal[".", ","]

_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "?"}
_NO_NUMBER = _MISSING | {"", "na", "NAN", "null", "None", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
_TRUTHS = {word: word[0] in "Tt" for word in ("TRUE", "True", "true", "T", "FALSE", "False", "false", "F")}
_TYPOGRAPHIC = str.maketrans(
    "\N{MINUS SIGN}\N{RIGHT SINGLE QUOTATION MARK}\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH FULL STOP}", "-'-."
)
_NUMBER = (
    r"[+-]?((\d+|[1-9]\d{0,2}(?P<gap>[%s'\s])\d{3}((?P=gap)\d{3})*)([%s]\d*)?|[%s]\d+)(e[+-]?\d+)?|[+-]?inf(inity)?"
)
_NUMBERS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(_NUMBER % (",", ".", "."), re.I),
    ",": re.compile(_NUMBER % (".", ",", ","), re.I),
}
_MEASURE = re.compile(
    r"""[-+(]? ([^\w\s<>\#≤≥] | [A-Z]{3}[ ] | R\$)? [ ]? [-+]? \d [\d.,'\s]*+ (?!st|nd|rd|th) [^\d+]* ((?<=m)[23])?
      | \d+ ([-/.]) \w+ \3 \d+ .* | \d{4}-\d\d | \d+:\d\d .*
      | (\d+ [-. ]+)? (?i: jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) (?i:r?uary|ch|il|[eyt]|ust|t?[eo]m?ber)?
        [-. ]+ \d+ (,?[ ]\d+)?""",
    re.VERBOSE,
)
"""A number with a unit or a currency, or a date or time. Ranges and bounds, such as 18-24 or <1l, are labels."""
_ACCOUNTED = re.compile(r"\(.*\)|.*-")
_FEW_LEVELS = 12


def number(cell: Cell, mark: Mark) -> float | None:
    if isinstance(cell, float):
        return cell
    if not (found := _NUMBERS[mark].fullmatch(text := cell.translate(_TYPOGRAPHIC))):
        return None
    return float((text.replace(found["gap"], "") if found["gap"] else text).replace(",", "."))


def marks_of(cell: Cell) -> list[Mark]:
    """Those under which it is a number."""
    return [mark for mark in _NUMBERS if number(cell, mark) is not None]


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Cell]
    lines: Sequence[int]
    unit: str

    @cached_property
    def counts(self) -> Counter[Cell]:
        return Counter(self.cells)

    @cached_property
    def mark(self) -> Mark | None:
        """That of the first cell that is a number under one mark only."""
        return next((marks[0] for cell in self._marked() if len(marks := marks_of(cell)) == 1), None)

    def numbers(self, mark: Mark) -> Floats:
        """NaN where a cell is no number."""
        if mark == "." and not re.search(r"[^0-9.eE+-]", "".join(str(cell) for cell in self.counts if cell != "NA")):
            with suppress(ValueError):  # the quick way, for a column as programs write it
                return np.array([np.nan if cell in ("", "NA") else float(cell) for cell in self.cells])
        values = {cell: number(cell, mark) for cell in self.counts}
        return np.array([values[cell] for cell in self.cells], dtype=float)

    def decimal_mark(self, every: Sequence["Column"], separator: str | None) -> Mark:
        """From the column's own cells, or else from the other columns'."""
        if self.mark or not (unclear := next(filter(marks_of, self._marked()), None)):
            return self.mark or "."
        shown = {other.mark for other in every if other.mark}
        if len(shown) == 1 and not (shown == {","} and separator == "," and "." in unclear):
            return shown.pop()
        if "." in unclear and separator != ";" and not shown:
            return "."
        readings = " or ".join(f"{number(unclear, mark):g}" for mark in _NUMBERS)
        raise InputError(f"{self.where(unclear)}, which may be {readings}. Pass --decimal point or --decimal comma.")

    def read(self, mark: Mark, as_labels: bool, warnings: list[str]) -> Any:
        """With `as_labels`, text that looks like damaged numbers is taken as it stands."""
        numbers = self.numbers(mark)
        unread = Counter(self.cells[at] for at in np.flatnonzero(np.isnan(numbers)).tolist())
        if not (words := [str(cell) for cell in unread if cell not in _NO_NUMBER]):
            return numbers
        if all(cell in _TRUTHS for cell in self.counts.keys() - _MISSING - {""}):
            return pd.array([_TRUTHS.get(str(cell)) for cell in self.cells], dtype="boolean")
        if not as_labels:
            self._require_labels(words, mark, warnings)
        texts = {cell: as_text(cell) for cell in self.counts if cell not in _MISSING}
        if "" in texts:
            warnings.append(f"{self.where('')}. As in R, blank text is a level: write NA if it is missing")
        spellings: dict[str, Cell] = {}
        for cell, text in texts.items():
            plain = re.sub(r"(?<=\w)[^\w+-]+$", "", " ".join(unicodedata.normalize("NFKC", text).casefold().split()))
            if (first := spellings.setdefault(plain, cell)) != cell:
                warnings.append(f"{self.where(cell)}, and elsewhere {first!r}. As in R, they are two levels")
                break
        return pd.Categorical([texts.get(cell) for cell in self.cells], sorted(set(texts.values()), key=collation_key))

    def where(self, cell: Cell) -> str:
        which = f"The column {self.name!r}" if self.name else "A column with no name"
        return f"{which} has {cell!r} in {self.unit} {self.lines[self.cells.index(cell)]}"

    def _marked(self) -> Iterator[str]:
        return (cell for cell in self.counts if isinstance(cell, str) and ("." in cell or "," in cell))

    def _require_labels(self, words: list[str], mark: Mark, warnings: list[str]) -> None:
        """R would make a factor of any column with a word in it, and fit a coefficient to each of its values."""
        or_factor = f"If these are categories, write factor({Node('name', self.name)})."
        present = self.counts.keys() - _NO_NUMBER
        rows = sum(self.counts[cell] for cell in present)
        for odd, fault in (
            (words, f"which is not a plain number with a decimal {'point' if mark == '.' else 'comma'}"),
            ([word for word in words if len(word) == 1 or word not in _TRUTHS], "among TRUE and FALSE"),
        ):
            if odd and (2 * sum(self.counts[word] for word in odd) <= rows or 2 * len(odd) < len(present)):
                raise InputError(f"{self.where(odd[0])}, {fault}. Mend or empty it. {or_factor}")
        if all(map(_MEASURE.fullmatch, words)):
            kind = "a date or time, or a number with a unit"
            if _ACCOUNTED.fullmatch(words[0]):
                kind = "a number in brackets, or with its sign behind it"
            found = f"{self.where(words[0])}, {kind}"
            if len(words) > min(_FEW_LEVELS, rows / 2):
                raise InputError(f"{found}. Save it as a plain number. {or_factor}")
            warnings.append(f"{found}. As in R, each of its {len(words)} values is a level")
