"""The text of a saved script or table."""

import contextlib
from pathlib import Path

from eslparity.errors import InputError

ENCODINGS = {
    "ascii": "UTF-8",
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16LE",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252",
    "gb18030": "GB18030",
}
"""By Python's name, the name that people and R know."""


def decode(path: Path) -> tuple[str, str]:
    """The text, and the name of its encoding, which Python takes too."""
    import chardet  # the processes that only judge a trace have no need of it

    content = path.read_bytes()
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False, no_match_encoding=None
    )
    codec = found["encoding"] or "utf-8"
    with contextlib.suppress(UnicodeError):
        if "\0" not in (text := content.decode(codec)):
            return text, ENCODINGS[codec]
    raise InputError(f"{path.name} is not text in UTF-8, UTF-16, Windows-1252 or GBK. Save it as plain text, in UTF-8.")
