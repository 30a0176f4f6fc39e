"""Numbers as they are written with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from eslparity.arrays import Floats
from eslparity.tables.grids import Cell

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = (".", ",")

_NOT_PLAIN = re.compile(r"[^0-9.eE+-]")
_TYPOGRAPHIC = str.maketrans({"\N{MINUS SIGN}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"})


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other}'\s])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(
        rf"[+-]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?|[+-]?(?i:inf|infinity)"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def number(cell: Cell, mark: Mark) -> float | None:
    if isinstance(cell, float):
        return cell
    text = cell if cell.isascii() else cell.translate(_TYPOGRAPHIC)
    if not (found := _PATTERNS[mark].fullmatch(text)):
        return None
    return float((text.replace(found["gap"], "") if found["gap"] else text).replace(",", "."))


def plain_numbers(cells: Sequence[Cell]) -> Floats | None:
    """The quick way, for a column as programs write it: digits and decimal points, with NA or nothing for a gap."""
    if _NOT_PLAIN.search("".join(cell for cell in cells if isinstance(cell, str) and cell != "NA")):
        return None
    try:
        return np.array([math.nan if cell in ("", "NA") else float(cell) for cell in cells])
    except ValueError:
        return None


def is_number(cell: Cell) -> bool:
    return any(number(cell, mark) is not None for mark in MARKS)


def votes(cells: Iterable[Cell]) -> tuple[dict[Mark, int], str | None]:
    """How many cells are numbers under one mark only, and a cell that is another number under each."""
    counts, ambiguous = dict.fromkeys(MARKS, 0), None
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            by_point, by_comma = number(cell, "."), number(cell, ",")
            if by_point is not None and by_comma is not None:
                ambiguous = ambiguous or cell
            elif by_point is not None or by_comma is not None:
                counts["," if by_point is None else "."] += 1
    return counts, ambiguous
