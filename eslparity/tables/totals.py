"""Rows that sum up the others, which would pass for observations."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.parity import tolerance
from eslparity.tables import numerals
from eslparity.tables.columns import Column

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b.*|.* total|sum:?|summe|gesamt|totale|totaal|suma|合计|总计", re.I)
_STATISTIC = re.compile(r"(?:mean|average|avg|median|min|minimum|max|maximum|sd|stdev|std\.? dev\.?|count):?", re.I)
_LAST_ROWS = 6
_FEWEST_TERMS = 3


def summary_rows(columns: Sequence[Column]) -> list[int]:
    """The positions of the rows that are shown to be sums. A last row that is only labelled as one is an error."""
    size = len(columns[0].cells)
    labelled = _labelled(columns, _TOTAL)

    @cache
    def numbers() -> Floats:
        return np.column_stack([_numbers(column) for column in columns])

    found: list[int] = []
    start, before, previous = 0, np.zeros(len(columns)), 0
    since = np.zeros(len(columns))
    for at in sorted(labelled):
        since = since + np.nansum(numbers()[previous:at], axis=0)
        previous = at
        if at - start != 1 and (_is_sum(numbers()[at], since) or _is_sum(numbers()[at], before + since)):
            found.append(at)
            start, before, since, previous = at + 1, before + since, 0 * since, at + 1
    for at, column in (_labelled(columns, _STATISTIC) | labelled).items():
        if at >= size - _LAST_ROWS and at not in found and _stands_alone(column, at):
            raise InputError(
                f"{column.where(column.cells[at])}, which looks like a summary of the rows above."
                f" Delete that {column.unit}, or rename the cell if it is an observation."
            )
    if not labelled and size > _FEWEST_TERMS and _is_bare_sum(numbers()):
        found.append(size - 1)
    return found


def _labelled(columns: Sequence[Column], pattern: re.Pattern[str]) -> dict[int, Column]:
    found: dict[int, Column] = {}
    for column in columns:
        if words := {cell for cell in column.counts if isinstance(cell, str) and pattern.fullmatch(cell)}:
            found |= {at: column for at, cell in enumerate(column.cells) if cell in words}
    return found


def _stands_alone(column: Column, at: int) -> bool:
    """A label that recurs is a category, such as an "average" rating."""
    return column.counts[column.cells[at]] == 1


def _numbers(column: Column) -> Floats:
    counts, _ = column.votes
    mark = max(counts, key=counts.__getitem__)
    values = {cell: numerals.number(cell, mark) for cell in column.counts}
    return np.array([values[cell] for cell in column.cells], dtype=float)


def _is_sum(row: Floats, sums: Floats) -> bool:
    given = ~np.isnan(row)
    return bool(row[given].any() and np.allclose(row[given], sums[given], rtol=tolerance.APPROXIMATION, atol=0))


def _is_bare_sum(numbers: Floats) -> bool:
    """With no label to go by, the sum must be one that an observation would not be by chance."""
    above, last = np.nan_to_num(numbers[:-1]), numbers[-1]
    telling = (np.count_nonzero(above, axis=0) >= _FEWEST_TERMS) & (np.abs(last) > np.abs(above).max(axis=0))
    matches = np.isclose(last, above.sum(axis=0), rtol=tolerance.APPROXIMATION, atol=0)
    return bool((telling & matches).sum() >= 2 or (telling.any() and _is_sum(last, above.sum(axis=0))))
