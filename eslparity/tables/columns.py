"""From the cells of a column to numbers, TRUE and FALSE, or a factor."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.syntax import Node
from eslparity.models.formatting import as_text
from eslparity.models.labels import collation_key
from eslparity.tables import numerals
from eslparity.tables.grids import Cell
from eslparity.tables.numerals import Mark

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "?"})
NO_NUMBER = MISSING | {"na", "NAN", "null", "None", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
"""Missing among numbers. Among labels, "None" or "-" may be one."""

_ENOUGH = 100
_TRUTHS = {
    "TRUE": True,
    "True": True,
    "true": True,
    "T": True,
    "FALSE": False,
    "False": False,
    "false": False,
    "F": False,
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|[eo]m?ber)?\.?"
_DATE = re.compile(
    rf"""\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?!\d).* | \d{{4}}-\d\d | \d+:\d\d.*
       | \d\d?\.?[ -]{_MONTH}(?:[ -]\d+)? | {_MONTH}[ -]\d+(?:,?[ ]\d+)?""",
    re.IGNORECASE | re.VERBOSE,
)
_DECORATED = re.compile(r"(?:[^\w\s]{1,2}|[A-Z]{3} |R\$)? ?[-+]?\d[\d.,'\s]*+(?!st|nd|rd|th)\D*(?:(?<=m)[23])?")
"""A number with a unit, a currency, a per cent sign or brackets."""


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
    def plain(self) -> Floats | None:
        return numerals.plain_numbers(self.cells)

    @cached_property
    def votes(self) -> tuple[dict[Mark, int], str | None]:
        if self.plain is not None and (first := numerals.votes(self.cells[:_ENOUGH]))[0]["."]:
            return first  # there is no comma to outvote them
        return numerals.votes(self.counts)

    def numbers(self, mark: Mark) -> Floats:
        """NaN where a cell is no number."""
        if self.plain is not None and mark == ".":
            return self.plain
        values = {cell: numerals.number(cell, mark) for cell in self.counts}
        return np.array([values[cell] for cell in self.cells], dtype=float)

    def read(self, mark: Mark, as_labels: bool) -> Any:
        """With `as_labels`, text that looks like damaged numbers or labels is taken as it stands."""
        numbers = self.numbers(mark)
        unread = dict.fromkeys(self.cells[at] for at in np.flatnonzero(np.isnan(numbers)).tolist())
        if not (strays := [cell for cell in unread if cell not in NO_NUMBER]):
            return numbers
        labels = [cell for cell in self.counts if cell not in MISSING]
        if all(cell in _TRUTHS for cell in labels):
            return pd.array([_TRUTHS.get(str(cell)) for cell in self.cells], dtype="boolean")
        if not as_labels:
            self._require_labels([cell for cell in self.counts if cell not in NO_NUMBER], strays, mark)
        texts = {cell: as_text(cell) for cell in labels}
        return pd.Categorical([texts.get(cell) for cell in self.cells], sorted(set(texts.values()), key=collation_key))

    def where(self, cell: Cell) -> str:
        which = f"The column {self.name!r}" if self.name else "A column with no name"
        return f"{which} has {cell!r} in {self.unit} {self.lines[self.cells.index(cell)]}"

    def _require_labels(self, present: list[Cell], strays: list[Cell], mark: Mark) -> None:
        def is_mostly(cells: list[Cell]) -> bool:
            rows, all_rows = (sum(self.counts[cell] for cell in some) for some in (cells, present))
            return 2 * rows >= all_rows or 2 * len(cells) > len(present)

        or_factor = f"If these are categories, write factor({Node('name', self.name)})."
        dates = [cell for cell in strays if _DATE.fullmatch(str(cell))]
        if is_mostly(dates):
            raise InputError(f"{self.where(dates[0])}, a date or time. Save it as a number, such as days. {or_factor}")
        if other := next((cell for cell in strays if numerals.is_number(cell)), None):
            name = "point" if mark == "." else "comma"
            raise InputError(f"{self.where(other)}, which is no number with a decimal {name}. Mend it. {or_factor}")
        not_numbers = set(strays)
        if is_mostly([cell for cell in present if cell not in not_numbers or _DECORATED.fullmatch(str(cell))]):
            raise InputError(f"{self.where(strays[0])}, which is not a plain number. Mend or empty it. {or_factor}")
        if is_mostly([cell for cell in present if cell in _TRUTHS and len(str(cell)) > 1]):
            odd = next(cell for cell in self.counts if cell not in _TRUTHS and cell not in MISSING)
            raise InputError(f"{self.where(odd)}, among TRUE and FALSE. Mend or empty it. {or_factor}")
        spellings: dict[str, Cell] = {}
        for cell in strays:
            if (first := spellings.setdefault(" ".join(str(cell).casefold().split()), cell)) != cell:
                raise InputError(f"{self.where(cell)}, and elsewhere {first!r}. Spell them alike. {or_factor}")


def decimal_mark(column: Column, every: Sequence[Column], separator: str | None) -> Mark:
    """From the column's own cells, or else from the other columns'."""
    counts, ambiguous = column.votes
    if any(counts.values()) or ambiguous is None:
        return max(counts, key=counts.__getitem__)
    shown = [mark for mark in numerals.MARKS if any(other.votes[0][mark] for other in every)]
    if len(shown) == 1 and not (shown == [","] and separator == "," and "." in ambiguous):
        return shown[0]
    if "." in ambiguous and separator != ";" and "," not in shown:
        return "."
    readings = " or ".join(f"{numerals.number(ambiguous, mark):g}" for mark in numerals.MARKS)
    raise InputError(f"{column.where(ambiguous)}, which may be {readings}. Pass --decimal point or --decimal comma.")
