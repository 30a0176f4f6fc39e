"""From a file to rows of cells. The names that the formula uses tell the separator, the sheet and the header."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from eslparity.decoding import decode
from eslparity.errors import InputError

MOST_BYTES = 200_000_000
MOST_CELLS = 20_000_000

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_TOP_ROWS = 200

Cell = str | float
"""A workbook's numbers are floats. All else is text, and an empty cell is ""."""


class Row(NamedTuple):
    line: int
    cells: list[Cell]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Grid:
    rows: list[Row]
    """Those that are not empty."""
    separator: str | None
    """None for a workbook."""
    form: str
    """How it was read, such as "separated by commas"."""

    @property
    def unit(self) -> str:
        return "row" if self.separator is None else "line"


def read_grid(path: Path, names: Collection[str], sheet: str | None) -> Grid:
    if not path.is_file():
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}. Name a CSV, TSV or xlsx file.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over {MOST_BYTES // 10**6} MB. Compare a sample of its rows.")
    if path.suffix.lower() in _WORKBOOKS:
        return _workbook(path, names, sheet)
    if sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheets. Leave --sheet out.")
    return _text(path, names)


def header_position(rows: list[Row], names: Collection[str]) -> int:
    """Of the row near the top that has most of the names. Among equals, the first that names every column."""
    width = _usual_width(rows[:_TOP_ROWS])

    def rank(row: Row) -> tuple[int, bool, bool]:
        is_wide = row.filled >= max(width - 1, min(width, 2))
        spares_row_names = row.cells[0] == "" or len(row.cells) < width
        is_text = not any(str(cell).lstrip("+-")[:1].isdigit() for cell in row.cells)
        return _matches(row, names), is_wide, is_wide and is_text and row.filled + spares_row_names >= width

    ranks = list(map(rank, rows[:_TOP_ROWS]))
    return ranks.index(max(ranks))


def _matches(row: Row, names: Collection[str]) -> int:
    return len({name.casefold() for name in names} & {str(cell).casefold() for cell in row.cells})


def _usual_width(rows: list[Row]) -> int:
    return max(Counter(row.filled for row in rows).items(), key=lambda item: item[::-1], default=(0, 0))[0]


def _clean(text: str) -> str:
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text).strip()


def _text(path: Path, names: Collection[str]) -> Grid:
    text, encoding = decode(path)

    def rank(separator: str) -> tuple[int, int]:
        top = list(islice(_records(text, separator, strict=False), _TOP_ROWS))
        width, rows = max(Counter(len(row.cells) for row in top).items(), key=lambda item: item[::-1], default=(0, 0))
        return max((_matches(row, names) for row in top), default=0), rows * (width > 1 and separator != " ")

    declared = re.match(r'"?sep=([\t;,| ])"?[^\r\n]*', text)
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else max(_SEPARATORS, key=rank)
    if text.count(separator) > MOST_CELLS and separator != " ":
        raise _too_many_cells(path)
    # write.table escapes a quotation mark with a backslash, which in other files is data. One way gives even rows.
    if '\\"' in text:
        text = min(text, text.replace('\\"', '""'), key=lambda way: _unevenness(way, separator))
    form = f"separated by {_SEPARATORS[separator]}" + f" in {encoding}" * (encoding != "UTF-8")
    return Grid(list(_records(text, separator, strict=True)), separator, form)


def _unevenness(text: str, separator: str) -> float:
    try:
        widths = Counter(len(row.cells) for row in _records(text, separator, strict=True))
    except InputError:
        return math.inf
    return widths.total() - max(widths.values(), default=0)


def _records(text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text, newline=None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if (row := Row(line, list(map(_clean, cells)))).filled:
                yield row
            line = reader.line_num + 1
    except csv.Error as problem:
        if strict:
            raise InputError(f"Line {line} cannot be read ({problem}). Check its quotation marks.") from None


def _workbook(path: Path, names: Collection[str], wanted: str | None) -> Grid:
    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            if wanted is not None and wanted not in titles:
                raise InputError(f"{path} has no sheet {wanted!r}. Its sheets are {', '.join(map(repr, titles))}.")
            sheets = {title: _rows(book.get_sheet_by_name(title), path) for title in ([wanted] if wanted else titles)}
    except CalamineError as problem:
        raise InputError(f"{path} cannot be read as a workbook ({problem}). Save it again, or as CSV.") from None
    found = {title: _matches(rows[header_position(rows, names)], names) for title, rows in sheets.items() if rows}
    best = [title for title, count in found.items() if count == max(found.values())]
    if len(best) > 1:
        raise InputError(f"The table could be on any of the sheets {', '.join(map(repr, best))}. Pass --sheet NAME.")
    return Grid(sheets[best[0]], None, f"sheet {best[0]!r}") if best else Grid([], None, "")


def _rows(sheet: CalamineSheet, path: Path) -> list[Row]:
    if sheet.start is None:
        return []
    if sheet.height * sheet.width > MOST_CELLS:
        raise _too_many_cells(path)
    top, left = sheet.start
    cells = [list(map(_cell, row)) for row in sheet.to_python()]
    # A value merged down a column stands for each of those rows.
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= column - left < sheet.width and first >= top:
            for row in cells[first - top + 1 : last - top + 1]:
                row[column - left] = cells[first - top][column - left]
    return [row for row in map(Row, range(top + 1, top + 1 + len(cells)), cells) if row.filled]


def _cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    return float(value) if isinstance(value, int | float) else _clean(str(value))


def _too_many_cells(path: Path) -> InputError:
    return InputError(f"{path} has over {MOST_CELLS:,} cells. Compare a sample of its rows.")
