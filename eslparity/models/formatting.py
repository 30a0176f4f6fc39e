"""Numbers as R prints them."""

from collections.abc import Iterable, Sequence

import numpy as np

from eslparity.models.links import EPSILON


def together(values: Iterable[float], digits: int) -> list[str]:
    """One layout for all, in which each shows `digits` digits: fixed, unless scientific is narrower."""
    numbers = [float(value) + 0.0 for value in values]
    parts = [f"{abs(value):.{digits - 1}e}".split("e") for value in numbers if np.isfinite(value)]
    needs = [(max(len(mantissa.replace(".", "").rstrip("0")), 1), int(power)) for mantissa, power in parts]
    decimals = max([0, *(significant - 1 - power for significant, power in needs)])
    mantissa_decimals = max([0, *(significant - 1 for significant, _ in needs)])
    layouts = [[_show(value, layout) for value in numbers] for layout in (f".{decimals}f", f".{mantissa_decimals}e")]
    return min(layouts, key=lambda texts: max(map(len, texts), default=0))


def alone(value: float, digits: int) -> str:
    return together([value], digits)[0]


def as_text(level: object) -> str:
    """R's as.character, which writes the double 100000 as 1e+05 and the integer in full."""
    if isinstance(level, bool):
        return str(level).upper()
    return alone(level, 15) if isinstance(level, float) else str(level)


def p_values(values: Sequence[float], digits: int) -> list[str]:
    """Large and small ones are laid out apart, and those below machine precision shown as a bound."""
    p = np.array(values)
    texts = np.full(len(p), "NaN", dtype=object)
    for group in (p >= 1e-4, (p < 1e-4) & (p >= EPSILON)):
        texts[group] = together(p[group], digits)
    is_roomy = digits > 3 or max(map(len, texts), default=0) > 6
    texts[p < EPSILON] = ("< " if is_roomy else "<") + alone(EPSILON, digits - 2)
    return list(texts)


def stars(p_value: float) -> str:
    return next(
        (mark for mark, below in (("***", 0.001), ("**", 0.01), ("*", 0.05), (".", 0.1)) if p_value <= below),
        "",
    )


def _show(value: float, layout: str) -> str:
    return format(value, layout).replace("nan", "NaN").replace("inf", "Inf")
