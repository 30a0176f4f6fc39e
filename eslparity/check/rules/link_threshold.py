"""Log-odds are cut where only a probability would be."""

from collections.abc import Iterator

from eslparity.check.flags import Flag, labels_change, mistake_if
from eslparity.check.trace import Trace
from eslparity.check.trace.observations import Cut

CODE = "link-threshold"


def find(trace: Trace) -> Iterator[Flag]:
    by_line: dict[int | None, list[Cut]] = {}
    for cut in trace.all(Cut):
        by_line.setdefault(cut.line, []).append(cut)
    for cuts in by_line.values():
        # A line that also cuts outside [0, 1], as for an ROC curve, knows its scale.
        if not all(0 <= cut.threshold <= 1 for cut in cuts):
            continue
        typed = [cut for cut in cuts if 0 < cut.threshold < 1 and _is_typed(cut.threshold)]
        halves = [cut for cut in typed if abs(cut.threshold - 0.5) < 1e-12]
        if halves:
            yield _flag(halves, certain=True)
        elif typed:
            yield _flag([cut for cut in typed if cut.threshold == typed[0].threshold], certain=False)


def _is_typed(threshold: float) -> bool:
    return abs(threshold - round(threshold, 2)) < 1e-12


def _flag(cuts: list[Cut], *, certain: bool) -> Flag:
    cut = cuts[0]
    changed, labels = (sum(getattr(each, name) for each in cuts) for name in ("changed", "labels"))
    scale = "Log-odds" if cut.link == "logit" else f"Values on the {cut.link} scale"
    use = "rounded" if cut.how == "round" else f"compared with {cut.threshold:g}"
    return Flag(
        CODE,
        mistake_if(certain and changed),
        cut,
        f"{scale} are {use} as if they were probabilities.",
        labels_change(changed, labels),
        f'Predict with type = "response", or compare with {cut.right:.4g}.',
    )
