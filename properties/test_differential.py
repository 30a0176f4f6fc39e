"""Generated cases against live R, refusals included."""

import contextlib
import io
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings

from eslparity import models
from eslparity.errors import RUnavailableError
from eslparity.parity import Answer, check, compare
from eslparity.sources.exact import Arbiter
from eslparity.sources.native import Native
from properties import reproduce
from properties.cases import strategies

STRATEGIES = strategies()
MOST_EXCUSED = 0.02


def run_against_r(strategy, live_r, run_r):
    tally = Counter()

    @settings(report_multiple_bugs=False)
    @given(strategy)
    def agrees(case):
        try:
            result = check(case, Native(), live_r, "r", wobble=True, arbiter=Arbiter())
        except RUnavailableError as problem:
            # Once R is gone, Hypothesis cannot replay the case, and so would not show it.
            problem.add_note(f"# Python\n{reproduce.in_python(case)}")
            raise
        tally[outcome(result)] += 1
        if result.failed:
            raise AssertionError(f"{result}\n# R\n{reproduce.in_r(case, run_r)}# Python\n{reproduce.in_python(case)}")

    agrees()
    return tally


def outcome(result):
    if result.status == "excused":
        why = "R's own answer moves" if "answer moves" in result.message else "within the error bound"
        return f"excused ({why})"
    return "refused by both" if result.message.startswith("both refuse") else result.status


@pytest.mark.parametrize("subject", STRATEGIES)
def test_generated_cases_agree_with_r(subject, live_r, run_r, record_property):
    tally = run_against_r(STRATEGIES[subject], live_r, run_r)
    record_property(f"differential {subject}", dict(tally))
    assert tally["pass"] > tally.total() / 2
    # Hypothesis tries near copies of a case, so only a long run measures a share this small.
    excused = sum(count for name, count in tally.items() if "excused" in name)
    assert excused <= MOST_EXCUSED * max(tally.total(), 1000)


def test_a_failure_shrinks_and_prints_code_for_both_languages(live_r, run_r, monkeypatch):
    right = models.knn
    monkeypatch.setattr(models, "knn", lambda train, test, g, k, rng: right(train, test, g, k + 1, rng=rng))
    with pytest.raises(AssertionError, match=r"(?s)fail knn/generated.*# R\n.*# Python\n.*'k': 1,"):
        run_against_r(STRATEGIES["knn"], live_r, run_r)


@pytest.mark.parametrize("subject", ["rng", "lm", "formula"])
def test_the_printed_code_reproduces_the_case(subject, live_r, run_r):
    @settings(max_examples=3, phases=[Phase.generate])
    @given(STRATEGIES[subject])
    def reproduces(case):
        if live_r.answer(case).refusal is None:
            python = {}
            with contextlib.redirect_stdout(io.StringIO()):
                exec(reproduce.in_python(case), python)
            code = "before <- setwd(top); eval(parse(text = code)); setwd(before); theirs"
            theirs = run_r(code, top=str(Path(__file__).parents[1]), code=reproduce.in_r(case, run_r))
            assert not compare(case, Answer(python["ours"]), Answer(theirs)).failed

    reproduces()
