"""Log-odds are cut where only a probability would be.

The cut may be a comparison, `round`, `sign`, `cut`, `findInterval` or `contour`, and the log-odds may come from
`predict` or from the coefficients. It is a note if no label changes, or if the cut is another typed probability
such as 0.25. A line that also cuts outside [0, 1], as for an ROC curve, is left alone.

```r
fit <- glm(type ~ glu, binomial, Pima.tr)
guess <- predict(fit, Pima.te) > 0.5
```
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag, labels_change, mistake_if
from eslparity.check.numbers.arithmetic import COMPARISONS, as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Model
from eslparity.check.numbers.scales import Cut, link_of

CODE = "link-threshold"


def find(evidence: Evidence) -> Iterator[Flag]:
    by_line: dict[int | None, list[tuple[Cut, Model]]] = defaultdict(list)
    for cut in evidence.cuts:
        if model := evidence.log_odds.model_of(cut.scores):
            by_line[cut.step.line].append((cut, model))
    for found in by_line.values():
        if all(0 <= cut.threshold <= 1 for cut, _ in found):
            typed = [round(cut.threshold, 2) for cut, _ in found if _is_typed_probability(cut.threshold)]
            for threshold in [0.5] if 0.5 in typed else typed[:1]:
                yield _flag([cut for cut, _ in found if np.isclose(cut.threshold, threshold)], found[0][1])


def _is_typed_probability(threshold: float) -> bool:
    return 0 < threshold < 1 and abs(threshold - round(threshold, 2)) < 1e-12


def _flag(cuts: list[Cut], model: Model) -> Flag:
    first, link = cuts[0], link_of(model)
    right = float(link.apply(np.array(first.threshold)))
    values = np.concatenate([cut.values.ravel() for cut in cuts])
    changed = np.sum((values > first.threshold) != (values > right))
    mended = {cut.step: as_value(COMPARISONS[cut.comparison](cut.values, right)) for cut in cuts if cut.comparison}
    scale = "Log-odds" if link.name == "logit" else f"Values on the {link.name} scale"
    use = "rounded" if first.step.op == "round" else f"compared with {first.threshold:g}"
    return Flag(
        CODE,
        mistake_if(changed and np.isclose(first.threshold, 0.5)),
        first.step,
        f"{scale} are {use} as if they were probabilities.",
        labels_change(changed, len(values)),
        f'Predict with type = "response", or compare with {right:.4g}.',
        spoils=[cut.step for cut in cuts],
        mended=mended if changed else {},
        is_settled=True,
        explains_oddities=False,
    )
