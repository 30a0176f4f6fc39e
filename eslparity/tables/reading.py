"""Finding the table among the rows of a file: its header, its row names, and where it ends."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from pathlib import Path

import pandas as pd

from eslparity.errors import InputError
from eslparity.models.formatting import as_text
from eslparity.tables.columns import Column, Mark, marks_of
from eslparity.tables.grids import Grid, Row, header_position, read_grid
from eslparity.tables.totals import total_rows

_ROW_NAMES = ("", "Unnamed: 0", "...1", "row.names", "rownames")
_LINES_SHOWN = 8
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
"""Such as the line break in a wrapped header, which nobody can type in a formula."""


@dataclass(frozen=True)
class Wanted:
    """What is needed of a table. Only those columns are read, so a flaw in another stops nothing."""

    names: Collection[str]
    all_others: bool = False
    as_labels: Callable[[Sequence[str]], Collection[str]] = lambda header: ()
    """Given the header, the columns whose text is taken as it stands."""
    constants: Collection[str] = ()
    """Names that need no column, such as pi."""


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Indexed by the line of the file. Text has become categoricals."""
    header: tuple[str, ...]
    """Of the columns that were not wanted too."""
    form: str
    unit: str
    notes: tuple[str, ...]
    """All that was left out or interpreted."""
    warnings: tuple[str, ...]


def read_table(path: Path, wanted: Wanted, *, sheet: str | None = None, decimal: Mark | None = None) -> Table:
    grid = read_grid(path, wanted.names, sheet)
    if not grid.rows:
        raise InputError(f"{path} is empty. Export the table again.")
    header, body, notes = _split(grid, wanted.names)
    columns = _columns(grid, header, body)
    warnings: list[str] = []
    if totals := total_rows(columns, warnings):
        notes.append(f"Left out the totals in {list_lines(grid.unit, [body[at].line for at in totals])}.")
        summing = set(totals)
        columns = _columns(grid, header, [row for at, row in enumerate(body) if at not in summing])
    named = _in_the_wanted_case(_named(columns, wanted, notes), wanted, notes)
    names = tuple(column.name for column in named)
    used = [column for column in named if wanted.all_others or column.name in wanted.names]
    if twice := next((column.name for column in used if names.count(column.name) > 1), None):
        raise InputError(f"The header has the name {twice!r} more than once. Rename all but one.")
    as_labels = wanted.as_labels(names)
    marks = {column.name: decimal or column.decimal_mark(columns, grid.separator) for column in used}
    values = {column.name: column.read(marks[column.name], column.name in as_labels, warnings) for column in used}
    frame = pd.DataFrame(values, index=list(columns[0].lines))
    if empty := next((name for name in values if name not in as_labels and frame[name].isna().all()), None):
        raise InputError(f"The column {empty!r} has no values. Fill it, or leave it out of the formula.")
    if commas := [name for name, mark in marks.items() if mark == "," and frame[name].dtype == float]:
        notes.append(f"Read decimal commas in {', '.join(commas)}.")
    if gaps := {str(cell) for column in used for cell in compress(column.cells, frame[column.name].isna())}:
        notes.append(f"Took {', '.join(repr(cell) if cell else 'empty cells' for cell in sorted(gaps))} as missing.")
    return Table(frame, names, grid.form, grid.unit, tuple(notes), tuple(warnings))


def list_lines(unit: str, lines: Sequence[int]) -> str:
    more = f" and {len(lines) - _LINES_SHOWN:,} more" if len(lines) > _LINES_SHOWN else ""
    return f"{unit}{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:_LINES_SHOWN]))}{more}"


def _split(grid: Grid, names: Collection[str]) -> tuple[Row, list[Row], list[str]]:
    at = header_position(grid.rows, names)
    above, header, body = grid.rows[:at], grid.rows[at], grid.rows[at + 1 :]
    if all(marks_of(cell) for cell in header.cells if cell != "") and not set(header.cells) & set(names):
        raise InputError(f"The table starts with numbers, in {grid.unit} {header.line}. Add a row of column names.")
    below: list[Row] = []
    while body and header.filled > 1 and body[-1].filled == 1 and not any(map(marks_of, body[-1].cells)):
        below.insert(0, body.pop())
    if not body:
        raise InputError(f"The table has a header in {grid.unit} {header.line}, but no rows. Export it again.")
    if again := next((row for row in body if row.cells == header.cells), None):
        raise InputError(f"The header is repeated in {grid.unit} {again.line}. Keep one table a file, with one header.")
    notes = [
        f"Left out {list_lines(grid.unit, [row.line for row in rows])}, {place}."
        for rows, place in ((above, "above the header"), (below, "below the table"))
        if rows
    ]
    return header, body, notes


def _columns(grid: Grid, header: Row, body: list[Row]) -> list[Column]:
    names = [_CONTROLS.sub(" ", as_text(cell)) for cell in header.cells]
    if _has_bare_row_names(grid, len(names), body):
        names.insert(0, "")
    needed = max(at for at, name in enumerate(names) if name) + 1
    for row in body:
        if len(row.cells) < needed or any(cell != "" for cell in row.cells[len(names) :]):
            raise InputError(
                f"Line {row.line} has {len(row.cells)} cells, but the header in line {header.line} has {len(names)}."
                f" Give every line the same number, and quote any cell that contains {grid.separator!r}."
            )
    lines = [row.line for row in body]
    cells = zip_longest(*(row.cells for row in body), fillvalue="")
    return [Column(name, own, lines, grid.unit) for name, own in zip(names, cells, strict=False)]


def _has_bare_row_names(grid: Grid, width: int, body: list[Row]) -> bool:
    """R's write.table gives them no cell in the header."""
    if any(len(row.cells) != width + 1 for row in body) or all(row.cells[-1] == "" for row in body):
        return False
    first = [str(row.cells[0]) for row in body]
    if len(set(first)) < len(first):
        return False
    # Between commas, an unquoted decimal comma also makes one cell more.
    counts_up = first == [str(number) for number in range(1, len(body) + 1)]
    return grid.separator != "," or counts_up or not any(map(marks_of, first))


def _named(columns: list[Column], wanted: Wanted, notes: list[str]) -> list[Column]:
    """Without empty columns and row names."""
    kept = [column for column in columns if column.name or column.counts.keys() != {""}]
    first = kept[0]
    if first.name in _ROW_NAMES and first.name not in wanted.names and len(first.counts) == len(first.cells):
        notes.append("Took the first column as row names.")
        del kept[0]
    for column in kept:
        if not column.name and wanted.all_others:
            filled = next(cell for cell in column.counts if cell != "")
            raise InputError(f"{column.where(filled)}, and `.` would use it. Name it or delete it.")
    return [column for column in kept if column.name]


def _in_the_wanted_case(columns: list[Column], wanted: Wanted, notes: list[str]) -> list[Column]:
    """A name that the header lacks stands for the one column that has it in another letter case."""
    header, renamed = [column.name for column in columns], {}
    for name in sorted(set(wanted.names).difference(header, wanted.constants)):
        spellings = [each for each in (*header, *wanted.names) if each.casefold() == name.casefold() and each != name]
        if len(spellings) == 1 and spellings[0] in header:
            renamed[spellings[0]] = name
    if renamed:
        notes.append(f"Took {', '.join(f'{old!r} as {new!r}' for old, new in renamed.items())}, which R would not.")
    return [replace(column, name=renamed[column.name]) if column.name in renamed else column for column in columns]
