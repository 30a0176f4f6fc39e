"""No statistical check depends on a lucky seed."""

import pytest

from eslparity.catalog.entries import ENTRIES
from eslparity.parity import check
from eslparity.sources.native import Native

SEEDS = range(1000, 1050)
SIMULATIONS = [form for entry in ENTRIES.values() for form in entry.closed_forms() if "seed" in form.case.inputs]


def assert_passes_with_every_seed(case, reference):
    for seed in SEEDS:
        result = check(case.changed(seed=seed), Native(), reference, "analytic")
        assert result.status == "pass", f"seed {seed}: {result}"
        assert "standard errors" in result.message
        assert "false-alarm rate" in result.message


@pytest.mark.parametrize("form", SIMULATIONS, ids=lambda form: form.case.id)
def test_our_simulations(form):
    assert_passes_with_every_seed(form.case, form)


@pytest.mark.parametrize("case", list(ENTRIES["bias-variance"].cases()), ids=lambda case: case.id)
def test_the_simulations_of_r(case, live_r):
    assert_passes_with_every_seed(case.changed(repeats=1500), live_r)
