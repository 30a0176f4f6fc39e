"""Whether two R values are the same but for rounding."""

from collections.abc import Callable

import numpy as np

from eslparity.arrays import Floats
from eslparity.parity import tolerance
from eslparity.r.values import Tree

_EXACT_WHOLE = 2.0**52


def same_input(given: Tree, recorded: Tree) -> bool:
    """Inputs are stored whole and compared: any digest of rounded numbers has edges that one bit can cross."""
    return _alike(given, recorded, _last_bits)


def same_answer(given: Tree, recorded: Tree) -> bool:
    """Two builds of R may round otherwise, and so stop an iteration elsewhere."""
    return _alike(given, recorded, lambda new, old: np.fmax(tolerance.APPROXIMATION * np.abs(old), _noise(old)))


def _last_bits(new: Floats, old: Floats) -> Floats:
    """A sum that nearly cancels is uncertain in the last bits of its terms, which are of the column's size."""
    both_whole = (new % 1 == 0) & (old % 1 == 0) & (np.abs(old) < _EXACT_WHOLE)
    return np.where(both_whole, 0.0, np.minimum(_noise(old), tolerance.APPROXIMATION * np.abs(old)))


def _noise(values: Floats) -> Floats:
    sizes = np.where(np.isfinite(values), np.abs(values), 0.0)
    return np.asarray(tolerance.GROWTH * np.maximum(sizes, np.median(sizes, axis=0)))


@np.errstate(invalid="ignore", over="ignore")
def _alike(new: Tree, old: Tree, allowance: Callable[[Floats, Floats], Floats]) -> bool:
    ours, theirs = new["attributes"], old["attributes"]
    if (new["type"], len(new["values"]), ours.keys()) != (old["type"], len(old["values"]), theirs.keys()):
        return False
    if not all(_alike(ours[name], theirs[name], allowance) for name in ours):
        return False
    if new["type"] == "list":
        return all(_alike(a, b, allowance) for a, b in zip(new["values"], old["values"], strict=True))
    if new["type"] != "double" or not new["values"]:
        return bool(new["values"] == old["values"])
    shape = np.frombuffer(ours["dim"]["values"], np.int32) if "dim" in ours else -1
    a, b = (np.frombuffer(tree["values"]).reshape(shape, order="F") for tree in (new, old))
    near = np.isfinite(b) & (np.abs(a - b) <= allowance(a, b))
    return bool(np.all(near | (a == b) | (np.isnan(a) & np.isnan(b))))
