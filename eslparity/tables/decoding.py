"""The text of a saved table."""

from pathlib import Path

import charset_normalizer

from eslparity.errors import InputError

ENCODINGS = {"utf_8": "UTF-8", "utf_32": "UTF-32", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def decode(path: Path) -> tuple[str, str]:
    """The text, and the first of the ENCODINGS that fits."""
    # The library's own ranking goes by the look of prose, and takes some tables in UTF-8 for Windows-1252.
    readings = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=list(ENCODINGS), threshold=10)
    best = min(readings, key=lambda reading: list(ENCODINGS).index(reading.encoding), default=None)
    if best is None or "\0" in (text := str(best)):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8.")
    return text, best.encoding
