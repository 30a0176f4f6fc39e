"""A line is visibly built from a fit's coefficients, and is not that fit's line or boundary.

Any line may be legitimate, so none is wrong merely for being different. It is flagged only when both its
intercept and its slope are what a known slip makes of the coefficients, exact or as typed from a printout.
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.captures import Facts, Run
from eslparity.check.flags import Flag, labels_change, mistake_if
from eslparity.check.rules.plane_lines import Line, Reading, read_fit

CODE = "boundary-mismatch"

_RECENT_FITS = 40


def find(run: Run) -> Iterator[Flag]:
    drawn = run.events["line"]
    for facts in drawn:
        fits = [fit for fit in run.fits if fit.facts["order"] < facts["order"]][-_RECENT_FITS:]
        readings = [reading for fit in reversed(fits) for reading in read_fit(fit, facts)]
        line = _line(facts)
        # Round numbers are a reference line, such as the true boundary of a simulation.
        if _is_round(line) or any(reading.is_right(line) for reading in readings):
            continue
        beside = [_line(other) for other in drawn if other["plot"] == facts["plot"]]
        slips = [
            reading
            for reading in readings
            # A parallel beside the right boundary is a contour or a margin.
            if reading.is_slip(line) and not (reading.is_contour(line) and any(map(reading.is_right, beside)))
        ]
        if slips:
            yield _flag(facts, line, min(slips, key=lambda reading: not reading.is_parallel(line)))


def _line(facts: Facts) -> Line:
    return (facts["vertical"],) if "vertical" in facts else (facts["intercept"], facts["slope"])


def _is_round(line: Line) -> bool:
    return all(abs(float(f"{number:.2g}") - number) <= 1e-12 * abs(number) for number in line)


def _flag(facts: Facts, line: Line, reading: Reading) -> Flag:
    fit, right = reading.fit, reading.right
    what = "line" if reading.labels is None else "boundary"
    cause = (
        f"This line is built from the coefficients of the {fit.model} on line {fit.facts['line']}, but is not"
        f" its {what}: it has {_describe(line)}, and the {what} has {_describe(right)}."
    )
    fix = f"Draw abline(v = {right[0]:.5g})." if len(right) == 1 else f"Draw abline({right[0]:.5g}, {right[1]:.5g})."
    if reading.labels is None:
        gap = np.abs((line[0] - right[0]) + (line[1] - right[1]) * reading.points[:, 0]).max()
        visible = gap > 0.01 * np.ptp(reading.points[:, 1])
        if reading.is_curved:
            cause = f"This line takes the first two coefficients of the curve fitted on line {fit.facts['line']}."
            return Flag(CODE, "mistake", facts, cause, "It is not the fit.", "Draw predict() over a grid with lines().")
        return Flag(CODE, mistake_if(visible), facts, cause, f"Over the data it is up to {gap:.3g} away.", fix)
    fitted, by_line = reading.classify(right), reading.classify(line)
    changed = np.sum(fitted != by_line)
    effect = (
        f"{labels_change(changed, len(fitted))} The training error is {np.mean(by_line != reading.labels):.3f}"
        f" with this line and {np.mean(fitted != reading.labels):.3f} with the boundary."
    )
    return Flag(CODE, mistake_if(changed), facts, cause, effect, fix)


def _describe(line: Line) -> str:
    return f"position {line[0]:.4g}" if len(line) == 1 else f"intercept {line[0]:.4g} and slope {line[1]:.4g}"
