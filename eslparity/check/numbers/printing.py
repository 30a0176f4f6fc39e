"""Numbers as people print and retype them."""

from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike

_SHOWN = 6


def digits_of(typed: float) -> int:
    return len(Decimal(repr(float(typed))).normalize().as_tuple().digits)


def may_print_as(value: float, typed: float) -> bool:
    """Whether the value rounds or truncates to the typed number."""
    unit = 10.0 ** int(Decimal(repr(float(typed))).normalize().as_tuple().exponent)
    return bool(is_near(value, typed, unit))


def is_near(values: ArrayLike, typed: float, unit: float) -> np.ndarray:
    """`unit` is the place of the last typed digit."""
    excess = (np.asarray(values) - typed) * (-1 if typed < 0 else 1)
    return np.asarray((excess >= -0.5001 * unit) & (excess < unit))


def shown(values: ArrayLike, digits: int = 4) -> str:
    flat = np.ravel(values, order="F")
    texts = [f"{x:.0f}" if 10**digits <= abs(x) < 1e12 else f"{x:.{digits}g}" for x in flat[:_SHOWN]]
    return ", ".join(texts) + ", ..." * (len(flat) > _SHOWN)


def shown_apart(one: ArrayLike, other: ArrayLike) -> tuple[str, str]:
    """With digits enough to tell the two apart."""
    digits = next((digits for digits in range(4, 9) if shown(one, digits) != shown(other, digits)), 4)
    return shown(one, digits), shown(other, digits)
