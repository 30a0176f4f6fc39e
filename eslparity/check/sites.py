"""Collapse the calls of each call site into one check."""

from collections import defaultdict

from eslparity.check.captures import Run
from eslparity.check.recompute import SUBJECTS, NotChecked, recompute
from eslparity.check.report import SiteCheck
from eslparity.parity import Agreement
from eslparity.parity.engine import worst

_Site = tuple[int | None, str]


def check_sites(run: Run, file: str) -> list[SiteCheck]:
    outcomes: dict[_Site, list[Agreement | NotChecked]] = defaultdict(list)
    for facts, outcome in recompute(run):
        outcomes[facts["line"], facts["what"]].append(outcome)
    for facts in run.events["unchecked"]:
        # A probe that could not be attached has no line.
        if facts["what"] in SUBJECTS or facts["line"] is None:
            outcomes[facts["line"], facts["what"]].append(NotChecked(facts["reason"]))
    seen = {(facts["line"], facts["what"]): facts["seen"] for facts in run.events["count"]}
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
