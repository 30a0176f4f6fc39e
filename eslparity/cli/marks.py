"""The table of `check --csv`, as a teacher may have sorted it, added to it and saved it again."""

import csv
import io
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eslparity.errors import InputError

_OUR_COLUMNS = {"file", "status", "finished", "mistakes", "mismatches"}
_OF_A_KEY = re.compile(r"answers_matching|answer_\d+ \(.*\)")
_TOP_ROWS = 20


@dataclass(frozen=True)
class Marks:
    above: list[list[str]]
    header: list[str]
    rows: list[list[str]]
    separator: str = ","
    encoding: str = "UTF-8"

    @classmethod
    def parse(cls, text: str, encoding: str = "UTF-8") -> Self | None:
        """None if the text is some other table."""
        for separator in ",;\t":
            try:
                rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
            except csv.Error:
                continue
            for at, row in enumerate(rows[:_TOP_ROWS]):
                if set(row) >= _OUR_COLUMNS:
                    return cls(rows[:at], row, rows[at + 1 :], separator, encoding)
        return None

    @classmethod
    def read(cls, path: Path) -> Self | None:
        from eslparity.decoding import decode

        try:
            return cls.parse(*decode(path))
        except InputError:
            return None

    def updated(self, new: "Marks") -> tuple["Marks", int]:
        """With the new results in our columns, and the number of rows that have none but hold the teacher's cells."""
        width = max(map(len, [self.header, *self.rows]))
        header = _padded(self.header, width) + [name for name in new.header if name not in self.header]
        # The answers of an earlier key say nothing of the scripts as they are now.
        stale = [at for at, name in enumerate(header) if _OF_A_KEY.fullmatch(name) and name not in new.header]
        ours = [header.index(name) for name in new.header] + stale
        results = {new.script_of(row): _padded(row, len(ours)) for row in new.rows}
        rows, kept = [], 0
        for row in (_padded(row, len(header)) for row in self.rows):
            if result := results.get(self.script_of(row)):
                rows.append(_filled(row, ours, result))
            elif any(_filled(row, ours, [""] * len(ours))) or not self._is_result(row):
                rows.append(row)
                kept += self._is_result(row)
        listed = set(map(self.script_of, rows))
        rows += [_filled([""] * len(header), ours, row) for script, row in results.items() if script not in listed]
        left = [at for at in range(len(header)) if at not in stale or any(row[at] for row in rows)]
        header, *rows = ([row[at] for at in left] for row in (header, *rows))
        return Marks(self.above, header, rows, self.separator, self.encoding), kept

    def script_of(self, row: list[str]) -> str:
        return os.path.normpath(row[self.header.index("file")])

    def _is_result(self, row: list[str]) -> bool:
        """As opposed to a row that was typed in, for an absent student or for the sums."""
        return all(row[self.header.index(name)] for name in _OUR_COLUMNS)

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows([*self.above, self.header, *self.rows])
        # Another code page is read as Windows-1252, and survives only if it is written back as that.
        if self.encoding != "UTF-8":
            return text.getvalue().encode(self.encoding, errors="backslashreplace")
        return text.getvalue().encode("utf-8-sig")


def _padded(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row))


def _filled(row: list[str], positions: list[int], cells: list[str]) -> list[str]:
    given = dict(zip(positions, cells, strict=True))
    return [given.get(at, cell) for at, cell in enumerate(row)]
