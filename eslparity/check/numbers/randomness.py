"""Whether a value would come out the same for the script's author."""

import bisect
from collections import defaultdict
from collections.abc import Collection
from typing import Literal

from eslparity.check.numbers.flow import Flow
from eslparity.check.trace.steps import Step

_SIMULATORS = frozenset(("rnorm", "runif", "rbinom", "rpois", "rexp", "rt", "rgamma", "rchisq", "rbeta", "mvrnorm"))
_DRAWERS = _SIMULATORS | {"sample", "sample.int", "boot", "cv.glm"}
_STABLE = frozenset(("lm", "glm", "lda", "qda", "knn", "knn.cv", "cv.glm", "boot"))
"""They come with R, and have drawn in the same way for many years."""

Reproducibility = Literal["sure", "doubtful", "none"]


def is_leave_one_out(step: Step) -> bool:
    """`cv.glm` shuffles the rows even when each is a fold of its own, and then the order changes nothing."""
    folds, data = step.arg("K", 3), step.arg("data", 0)
    return step.op == "cv.glm" and (folds is None or (data is not None and folds.scalar == data.value.rows))


def rows_split_by(drawn: Step, flow: Flow) -> int:
    """The length of what is split for a model into the drawn rows and the rest, or 0 if nothing is."""
    later = list(flow.after(drawn))
    lengths = (each.inputs[0].value.rows for each in later if _leaves_out(each, drawn, flow))
    return next(lengths, 0) if any(each.role for each in later) else 0


def _leaves_out(step: Step, rows: Step, flow: Flow) -> bool:
    index = flow.source(step.args[1]) if step.op == "[" and len(step.args) > 1 and step.args[1] else None
    return index is not None and index.op == "-" and [flow.source(each) for each in index.inputs] == [rows]


class Draws:
    def __init__(self, flow: Flow, failed: Collection[int]) -> None:
        """`failed` holds the statements that ended in an error."""
        self._flow, self._failed = flow, failed
        by_statement: dict[int, list[Step]] = defaultdict(list)
        for step in flow.steps:
            if step.op in _DRAWERS or (step.role == "fit" and step.op not in _STABLE):
                by_statement[step.statement].append(step)
        self.idle = {statement for statement, steps in by_statement.items() if all(map(is_leave_one_out, steps))}
        """The statements whose draws change none of their results."""
        self._seedings = [step for step in flow.steps if step.op == "set.seed"]
        self._drawing = {step.statement for step in flow.steps if step.drew and step.op in _DRAWERS}
        self._votes = [step.order for step in flow.steps if step.role == "neighbours"]
        self._by_packages = [
            step.order for step in flow.steps if step.drew and step.role == "fit" and step.op not in _STABLE
        ]

    def behind(self, step: Step) -> list[Step]:
        """In the order of the run. A prediction draws only to settle ties, which seldom decides anything."""
        found = (each for each in self._flow.behind(step) if each.drew and each.role != "predict")
        return sorted((each for each in found if each.statement not in self.idle), key=lambda each: each.order)

    def first_sampling(self, step: Step) -> Step | None:
        """The first draw behind it that may go through `sample`, which changed in R 3.6."""
        seeded = [each for each in self.behind(step) if each.drew == 1]
        named = next((each for each in seeded if each.op.startswith("sample")), None)
        return named or next((each for each in seeded if each.op not in _SIMULATORS | {"lm", "glm"}), None)

    def reproducibility(self, step: Step) -> Reproducibility:
        """Another package's model may draw otherwise in the author's version, and so shift all later draws."""
        draws = self.behind(step)
        if any(each.drew == 2 for each in draws):
            return "none"
        # A failed statement may have drawn for the author, and in a console unrelated draws are skipped or repeated.
        astray = {*self._failed, *(self._drawing - {each.statement for each in draws})}
        for draw in draws:
            seeds = self._seedings[: bisect.bisect_left(self._seedings, draw.order, key=lambda each: each.order)]
            seeded, since = (seeds[-1].order, seeds[-1].statement) if seeds else (-1, -1)
            if any(since < statement < draw.statement for statement in astray):
                return "doubtful"
            if any(seeded < order <= draw.order for order in self._by_packages):
                return "doubtful"
            # In a console, a vote with ties is often run again, and the seed above it is not.
            if draw.role == "neighbours" and any(seeded < order < draw.order for order in self._votes):
                return "doubtful"
        return "sure"
