"""The catalog's laws, with more examples than `verify` takes, and with shrinking."""

import pytest
from hypothesis import given, settings

from eslparity.catalog.entries import ENTRIES
from eslparity.sources.native import Native

LAWS = [law for entry in ENTRIES.values() for law in entry.laws]


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.id)
def test_law(law):
    @settings(max_examples=settings().max_examples // 3)
    @given(law.examples)
    def holds(example):
        agreement = law.holds(Native(), example)
        assert agreement.status == "pass", agreement.message

    holds()
