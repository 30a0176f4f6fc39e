"""Rows that sum up the others, which would pass for observations."""

import re
from collections.abc import Sequence

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.parity import tolerance
from eslparity.tables.columns import Column

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b.*|.* total|sum:?|summe|gesamt|totale|totaal|suma|合计|总计", re.I)
_STATISTIC = re.compile(r"(?:mean|average|avg|median|min|minimum|max|maximum|sd|stdev|std\.? dev\.?|count):?", re.I)
_LAST_ROWS = 6
_FEWEST_TERMS = 3


def summary_rows(columns: Sequence[Column]) -> list[int]:
    """The positions of the rows that are shown to be sums. A last row that is only labelled as one is an error."""
    size, labelled = len(columns[0].cells), _labelled(columns, _TOTAL)
    numbers = np.column_stack([_numbers(column) for column in columns])
    found = _sums_among(sorted(labelled), numbers)
    for at, column in (_labelled(columns, _STATISTIC) | labelled).items():
        if at >= size - _LAST_ROWS and at not in found and _stands_alone(column, at):
            raise InputError(
                f"{column.where(column.cells[at])}, which looks like a summary of the rows above."
                f" Delete that {column.unit}, or rename the cell if it is an observation."
            )
    if not labelled and size > _FEWEST_TERMS and _is_bare_sum(numbers):
        found.append(size - 1)
    return found


def _sums_among(positions: list[int], numbers: Floats) -> list[int]:
    """A subtotal sums the rows since the last one, and a grand total all the rows above but the subtotals."""
    above = np.vstack([np.zeros(numbers.shape[1]), np.nancumsum(numbers, axis=0)])
    found: list[int] = []
    start, earlier = 0, above[0]
    for at in positions:
        group = above[at] - above[start]
        # Where no total has come before, one row that equals the next is no sum.
        if (found or at > 1) and (_is_sum(numbers[at], group) or _is_sum(numbers[at], earlier + group)):
            found.append(at)
            start, earlier = at + 1, earlier + group
    return found


def _labelled(columns: Sequence[Column], pattern: re.Pattern[str]) -> dict[int, Column]:
    found: dict[int, Column] = {}
    for column in (column for column in columns if column.plain is None):
        if words := {cell for cell in column.counts if isinstance(cell, str) and pattern.fullmatch(cell)}:
            found |= {at: column for at, cell in enumerate(column.cells) if cell in words}
    return found


def _stands_alone(column: Column, at: int) -> bool:
    """A label that recurs is a category, such as an "average" rating."""
    return column.counts[column.cells[at]] == 1


def _numbers(column: Column) -> Floats:
    counts, _ = column.votes
    return column.numbers(max(counts, key=counts.__getitem__))


def _is_sum(row: Floats, sums: Floats) -> bool:
    given = ~np.isnan(row)
    return bool(row[given].any() and np.allclose(row[given], sums[given], rtol=tolerance.APPROXIMATION, atol=0))


def _is_bare_sum(numbers: Floats) -> bool:
    """With no label to go by, the sum must be one that an observation would not be by chance."""
    above, last = np.nan_to_num(numbers[:-1]), numbers[-1]
    telling = (np.count_nonzero(above, axis=0) >= _FEWEST_TERMS) & (np.abs(last) > np.abs(above).max(axis=0))
    matches = np.isclose(last, above.sum(axis=0), rtol=tolerance.APPROXIMATION, atol=0)
    return bool((telling & matches).sum() >= 2 or (telling.any() and _is_sum(last, above.sum(axis=0))))
