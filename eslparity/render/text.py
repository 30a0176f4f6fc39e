"""Users' text in the terminal."""

import unicodedata


def printable(text: str) -> str:
    """Escape codes and direction marks are shown, not obeyed."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf") else char for char in text.replace("\t", " ")
    )
