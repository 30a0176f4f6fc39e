"""Rows that are labelled as a total, which would pass for observations."""

import re
from collections.abc import Sequence

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.parity import tolerance
from eslparity.tables.columns import Column

_TOTAL = re.compile(r"(grand |sub-?)?totals?\b.*|.* total|sum:?|summe|gesamt|totale|totaal|suma|合计|总计", re.I)
_SUMMARY = re.compile(rf"{_TOTAL.pattern}|(mean|average|avg|median|min|minimum|max|maximum|sd|stdev|count):?", re.I)
_LAST_ROWS = 6


def total_rows(columns: Sequence[Column], warnings: list[str]) -> list[int]:
    """The positions of those whose numbers bear the label out: they sum all rows above, or those since the last."""
    numbers = np.column_stack([column.numbers(column.mark or ".") for column in columns])
    above = np.nancumsum(numbers, axis=0) - np.nan_to_num(numbers)
    labelled: dict[int, Column] = {}
    for column in (column for column, own in zip(columns, numbers.T, strict=True) if np.isnan(own).any()):
        words = {cell for cell in column.counts if _SUMMARY.fullmatch(str(cell))}
        labelled |= {at: column for at, cell in enumerate(column.cells) if cell in words}
    found: list[int] = []
    start, earlier = 0, 0.0
    for at, column in sorted(labelled.items()):
        label, group = column.cells[at], above[at] - above[start]
        is_sum = (found or at > 1) and (_is_sum(numbers[at], group) or _is_sum(numbers[at], earlier + group))
        if is_sum and _TOTAL.fullmatch(str(label)):
            found.append(at)
            start, earlier = min(at + 1, len(numbers) - 1), earlier + group
        elif at >= len(numbers) - _LAST_ROWS and column.counts[label] == 1:  # one that recurs is a category
            raise InputError(
                f"{column.where(label)}, which looks like a summary of the rows above."
                f" Delete that {column.unit}, or rename the cell if it is an observation."
            )
    if not found and len(numbers) > 3 and _is_sum(numbers[-1], above[-1]):
        place = f"{columns[0].unit} {columns[0].lines[-1]}"
        warnings.append(f"The numbers in {place} are the sums of those above. It is kept: delete it if it is a total")
    return found


def _is_sum(row: Floats, sums: Floats) -> bool:
    given = ~np.isnan(row)
    return bool(row[given].any() and np.allclose(row[given], sums[given], rtol=tolerance.APPROXIMATION, atol=0))
