"""A saved table as a data frame. Whatever could be read in two ways is an error that names the line and the fix."""

from eslparity.tables.columns import Mark
from eslparity.tables.reading import Table, Wanted, list_lines, read_table

__all__ = ["Mark", "Table", "Wanted", "list_lines", "read_table"]
