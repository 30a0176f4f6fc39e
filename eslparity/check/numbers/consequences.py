"""Follows each mistake to the numbers that it spoils, so that one cause is one finding and its effect is measured."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from eslparity.arrays import Floats
from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import what_if
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.printing import shown_apart
from eslparity.check.trace.events import Event
from eslparity.check.trace.steps import Step

_MOST_TRIED = 30
_HARMLESS = "No number that follows changes."


class Consequences:
    def __init__(self, evidence: Evidence, flags: Sequence[Flag]) -> None:
        self._evidence = evidence
        self._spoiled: dict[Step, Flag] = {}
        self._explained: set[Step] = set()
        self.doubted: set[Step] = set()
        """What a note would change."""
        self.flags: list[Flag] = []
        self.right_of = cache(self._right_of)
        for flag in sorted(self._merged(flags), key=self._order):
            if flag.unless_spoiled in self._explained:
                continue
            flag = self._measured(flag)
            self.flags.append(flag)
            later = [step for start in (*flag.spoils, *flag.mended) for step in evidence.flow.after(start)]
            if flag.severity == "mistake":
                self._spoiled = dict.fromkeys(later, flag) | self._spoiled
                self._explained.update(later if flag.explains_oddities else ())
            elif flag.mended and not flag.effect.endswith(_HARMLESS):
                self.doubted.update(later)

    def _merged(self, flags: Sequence[Flag]) -> list[Flag]:
        """The passes of a loop make one flag, which mends them all."""
        sites: dict[tuple[str, int | None, str], list[Flag]] = defaultdict(list)
        for flag in flags:
            sites[flag.code, flag.at.line, flag.severity].append(flag)
        return [
            replace(
                alike[0],
                mended={step: value for flag in alike for step, value in flag.mended.items()},
                spoils=[step for flag in alike for step in self._starts(flag)],
            )
            for alike in sites.values()
        ]

    def _starts(self, flag: Flag) -> Sequence[Step]:
        at = flag.at
        if flag.spoils or isinstance(at, Step):
            return flag.spoils or [step for step in [at] if isinstance(step, Step)]
        is_of_words = type(at) is Event
        return self._evidence.steps_of(at) if flag.severity == "mistake" and not is_of_words else []

    def _order(self, flag: Flag) -> tuple[int, bool]:
        starts = [step.order for step in flag.spoils]
        return min(starts, default=len(self._evidence.steps)), flag.unless_spoiled is not None

    def _measured(self, flag: Flag) -> Flag:
        """Tells of the number that a reader would most likely look at: a single one, and printed."""
        touched = {later for step in flag.mended for later in self._evidence.flow.after(step)}
        later = [each for each in self._evidence.reported if each.step in touched]
        later.sort(key=lambda each: (each.step.value.cells.size > 1, not each.is_printed))
        rights = [(each, self._mended(each.step, flag)) for each in later[:_MOST_TRIED]]
        for each, right in rights:
            if right is not None and not _is_unchanged(each.step, right):
                have, want = shown_apart(each.step.value.cells, right)
                subject = "It" if each.line == flag.at.line else f"Line {each.line}"
                return replace(flag, effect=f"{flag.effect} {subject} gives {have}, where {want} is right.")
        if rights and all(right is not None for _, right in rights):
            severity = flag.severity if flag.is_settled else "note"
            return replace(flag, severity=severity, effect=f"{flag.effect} {_HARMLESS}")
        return flag

    def cause_of(self, step: Step) -> Flag | None:
        """The mistake behind a number, unless mending it would leave the number as it is."""
        flag = self._spoiled.get(step)
        return None if flag is None or _is_unchanged(step, self.right_of(step)) else flag

    def _right_of(self, step: Step) -> Floats | None:
        return self._mended(step, self._spoiled[step])

    def _mended(self, step: Step, flag: Flag) -> Floats | None:
        right = what_if(self._evidence.flow, step, flag.mended) if flag.mended else None
        is_alike = right is not None and right.dtype.kind in "fb" and right.size <= 4 * step.value.cells.size
        return right.astype(float) if right is not None and is_alike else None


def _is_unchanged(step: Step, right: Floats | None) -> bool:
    have = step.value.cells.ravel("F")
    return right is not None and right.size == have.size and np.allclose(right.ravel("F"), have, rtol=1e-9, atol=0)
