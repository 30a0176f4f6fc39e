"""Collapse the calls of each call site into one check."""

from collections import defaultdict

from eslparity.check.recompute import SUBJECTS, NotChecked, recompute
from eslparity.check.report import SiteCheck
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Count, Unchecked
from eslparity.parity import Agreement
from eslparity.parity.engine import worst

_Site = tuple[int | None, str]


def check_sites(trace: Trace, file: str) -> list[SiteCheck]:
    outcomes: dict[_Site, list[Agreement | NotChecked]] = defaultdict(list)
    for facts, outcome in recompute(trace):
        outcomes[facts["line"], facts["what"]].append(outcome)
    for call in trace.all(Unchecked):
        if call.what not in ("line", "anova"):  # these are only observed
            outcomes[call.line, call.what].append(NotChecked(call.reason))
    seen = {(count.line, count.what): count.seen for count in trace.all(Count)}
    return [
        _collapse(file, site, outcomes[site], max(seen.get(site, 0), len(outcomes[site])))
        for site in sorted(outcomes, key=lambda site: site[0] or 0)
    ]


def _collapse(file: str, site: _Site, outcomes: list[Agreement | NotChecked], seen: int) -> SiteCheck:
    line, function = site
    compared = [outcome for outcome in outcomes if isinstance(outcome, Agreement)]
    reasons = dict.fromkeys(str(outcome) for outcome in outcomes if isinstance(outcome, NotChecked))
    agreement = worst(compared) if compared else None
    parts = [agreement.message] if agreement and agreement.message else []
    parts += [f"not checked: {reason}" for reason in reasons]
    if seen > 1:
        parts.append(f"{len(compared):,} of {seen:,} calls checked")
    return SiteCheck(
        id=f"{file}:{line}/{function}",
        subject=SUBJECTS.get(function, function),
        way="r",
        source="eslparity",
        status=agreement.status if agreement else "skipped",
        digits=agreement.digits if agreement else None,
        message="; ".join(parts),
        file=file,
        line=line,
        function=function,
        seen=seen,
        checked=len(compared),
    )
