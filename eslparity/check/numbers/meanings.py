"""What a number is, by its value: one of the right values of its subject, or a summary of several such."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from eslparity.check.numbers.flow import GATHERERS, Flow
from eslparity.check.numbers.reported import ROUNDERS
from eslparity.check.numbers.subjects import Subject, Subjects
from eslparity.check.numbers.summaries import SHARES, Known, kinds_of
from eslparity.check.trace.steps import Step

AVERAGES = frozenset(("mean", "colMeans", "rowMeans", "median", "weighted.mean"))
_COMPLEMENTS = {"error rate": "accuracy", "accuracy": "error rate"}
_PER_ROW = {"number of errors": "error rate", "number correct": "accuracy", "RSS": "MSE"}
_EXTRACTORS = frozenset(("$", "[", "[[", "coef", "coefficients", "as.numeric", "as.matrix", "head"))


@dataclass(frozen=True)
class Meaning:
    kinds: dict[str, float]
    """Each thing that it may be called, with its factor: 1, or 100 for a percentage."""
    about: str
    subject: Subject | None = None
    """None for a summary of several."""
    members: int = 1
    """How many numbers were followed, of those that it gathers."""


class Meanings:
    def __init__(self, flow: Flow, subjects: Subjects, recomputed: Collection[int | None]) -> None:
        """`recomputed` holds the lines whose calls all agreed with Python's."""
        self._flow, self._subjects, self._recomputed = flow, subjects, recomputed
        self._known: dict[Step, Meaning | None] = {}

    def of(self, step: Step) -> Meaning | None:
        step = self.unrounded(step)
        if step not in self._known:
            self._known[step] = None
            if self._flow.origins[step] and step.value.numbers is not None and step.value.cells.size:
                ways: tuple[Callable[[Step], Meaning | None], ...] = (
                    self._direct,
                    self._own_result,
                    self._gathered,
                    self._derived,
                    self._accumulated,
                )
                self._known[step] = next(filter(None, (way(step) for way in ways)), None)
        return self._known[step]

    def unrounded(self, step: Step) -> Step:
        step = self._flow.source(step)
        while step.op in ROUNDERS and step.inputs and step.inputs[0].value.numbers is not None:
            step = self._flow.source(step.inputs[0])
        return step

    def _direct(self, step: Step) -> Meaning | None:
        subjects = self._subjects.of(step)
        if sum(subject.scoring is not None and subject.scoring.other is not None for subject in subjects) > 1:
            return None
        for subject in subjects if step.value.cells.size <= 100 else ():
            each = [kinds_of(x, subject.known) for x in step.value.cells.flat if x == x]
            if each and all(each):
                shared = {kind: factor for kind, factor in each[0].items() if all(kind in other for other in each)}
                is_mixed = len(each) > 1 and not shared and all(map(any, each))
                return Meaning({"summaries": 1.0} if is_mixed else shared, subject.about, subject)
        return None

    def members(self, step: Step) -> list[Step]:
        """The numbers that were gathered into this value."""

        def is_member(each: Step) -> bool:
            return self.unrounded(each).op not in GATHERERS or not self._flow.origins[each]

        found, seen, waiting = [], set(), [self.unrounded(step)]
        while waiting:
            each = waiting.pop()
            if each not in seen and self._flow.origins[each]:
                seen.add(each)
                if is_member(each) or self._direct(each):
                    found.append(each)
                else:
                    waiting += map(self.unrounded, self._gathers(each))
        return found

    def _gathers(self, step: Step) -> list[Step]:
        inputs = self._flow.inputs[step]
        if results := [arg for name, arg in step.named_args if name == ".result"]:
            return results
        if step.op in ("[", "[[", "unseen"):
            return inputs[:1]
        return [inputs[0], inputs[-1]] if step.op.endswith("<-") else inputs

    def _gathered(self, step: Step) -> Meaning | None:
        members = self.members(step) if step.op in GATHERERS else []
        meanings = [meaning for member in members if (meaning := self.of(member))]
        if not members or len(meanings) < len(members):
            return None
        # What a loop left behind after the trace had stopped following it is of the same kind, but was never seen.
        seen = np.concatenate([member.value.cells.ravel() for member in members])
        is_whole = np.isclose(step.value.cells.ravel()[:, None], seen, rtol=5e-3, atol=5e-4).any(axis=1)
        if step.value.cells.size == 1 and not is_whole.all() and step.op not in ("min", "max", "[", "[["):
            return None
        if step.value.cells.size == 1 and is_whole.all():
            return min(
                zip(members, meanings, strict=True), key=lambda m: abs((m[0].scalar or 0) - step.value.cells.flat[0])
            )[1]
        kinds = {kind: by for kind, by in meanings[0].kinds.items() if all(kind in each.kinds for each in meanings)}
        part = "" if is_whole.all() else f", of which {len(members)} were followed"
        return Meaning(kinds or {"summaries": 1.0}, f"of several fits or folds{part}", members=len(members))

    def _derived(self, step: Step) -> Meaning | None:
        """From a number, or numbers, that already have a meaning."""
        inputs = self._flow.inputs[step]
        parts = [each for each in inputs if self._flow.origins[each]]
        inner = self.of(parts[0]) if len(parts) == 1 else None
        if inner is None:
            return None
        other = next((each.scalar for each in inputs if each is not parts[0]), None)
        average = inputs[-1].label if step.op == "apply" else step.op
        kinds: dict[str, float] = {}
        if average in AVERAGES and inner.subject is None:
            kinds = {kind: by for kind, by in inner.kinds.items() if not kind.startswith("number")}
        elif step.op == "sum" and inner.subject is None:
            kinds = {kind: by for kind, by in inner.kinds.items() if kind in _PER_ROW} or {"sum over folds": 1.0}
        elif average in ("sd", "var") and inner.subject is None:
            kinds = {"spread over folds": 1.0}
        elif step.op in ("which.min", "which.max") and inner.subject is None:
            kinds = {"place of the best": 1.0}
        elif step.op == "sqrt" and "MSE" in inner.kinds:
            kinds = {"RMSE": 1.0}
        elif step.op == "*" and other == 100:
            kinds = {kind: 100.0 for kind, by in inner.kinds.items() if kind in SHARES and by == 1}
        elif step.op == "-" and inputs[-1] is parts[0]:
            kinds = {_COMPLEMENTS[kind]: by for kind, by in inner.kinds.items() if kind in _COMPLEMENTS and by == other}
        elif step.op == "/" and inputs[0] is parts[0] and (total := self.unrounded(parts[0])).op == "sum":
            return self._mean_by_hand(total, other)
        elif step.op == "/" and "spread over folds" in inner.kinds and self.unrounded(parts[0]).op == "sd":
            folds = self.unrounded(parts[0]).inputs[0].value.cells.size
            kinds = (
                {"standard error over folds": 1.0} if np.isclose((other or 0) ** 2, (folds, folds - 1)).any() else {}
            )
        return replace(inner, kinds=kinds) if kinds else None

    def _mean_by_hand(self, total: Step, divisor: float | None) -> Meaning | None:
        gathered = self.of(total.inputs[0])
        if gathered is None or gathered.subject is not None or divisor is None:
            return None
        if divisor == total.inputs[0].value.cells.size:
            return replace(gathered, kinds={kind: by for kind, by in gathered.kinds.items() if kind not in _PER_ROW})
        return None

    def _accumulated(self, step: Step) -> Meaning | None:
        """A total or a mean over folds that were all followed, however it was built up."""
        subjects = [subject for subject in self._subjects.of(step) if subject.scoring and subject.scoring.other]
        if len(subjects) < 2 or step.scalar is None:
            return None
        known: Known = dict(over_folds(subjects))
        kinds = kinds_of(step.scalar, known)
        return Meaning(kinds, f"over {len(subjects)} fits or folds", members=len(subjects)) if kinds else None

    def _own_result(self, step: Step) -> Meaning | None:
        """What R predicted or cross-validated, where Python's recomputation agreed."""
        call = step
        while call.op in _EXTRACTORS and call.inputs:
            call = self._flow.source(call.inputs[0])
        is_result = call.role in ("predict", "neighbours") or (call.op == "cv.glm" and step is not call)
        if not is_result or call.line not in self._recomputed:
            return None
        is_squared = call.op == "cv.glm" and call.arg("cost", 2) is None
        kind = "MSE" if is_squared else "cross-validated cost" if call.op == "cv.glm" else "prediction"
        return Meaning({kind: 1.0}, f"from {call.op} on line {call.line}, which was recomputed")


def over_folds(subjects: list[Subject]) -> Iterator[tuple[str, list[float]]]:
    sizes = [subject.scoring.guess.value.cells.size for subject in subjects if subject.scoring]
    for kind in subjects[0].known:
        if all(len(subject.known.get(kind, ())) for subject in subjects):
            values = np.array([subject.known[kind][0] for subject in subjects])
            if kind in _PER_ROW:
                yield kind, [values.sum()]
            else:
                yield kind, [values.mean(), float(np.average(values, weights=sizes))]
                yield f"sum of each fold's {kind}", [values.sum()]
                if kind == "MSE":
                    yield "root of the mean MSE", [np.sqrt(values.mean())]
