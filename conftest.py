"""Hypothesis profiles, and the fixtures shared by tests/ and properties/."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from eslparity.errors import RUnavailableError
from eslparity.r.session import RSession
from eslparity.sources.live import LiveR

_common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", max_examples=150, derandomize=True, **_common)
settings.register_profile("soak", max_examples=2500, derandomize=False, print_blob=True, **_common)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def r_session():
    """A live R. Without one the test is skipped with the reason, except in CI, where it fails."""
    try:
        session = RSession()
    except RUnavailableError as problem:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"CI needs live R: {problem}")
        pytest.skip(f"needs live R: {problem}")
    with session:
        session.load(Path(__file__).parent / "tests" / "evaluate.R")
        yield session


@pytest.fixture(scope="session")
def live_r(r_session):
    return LiveR(r_session)


@pytest.fixture(scope="session")
def run_r(r_session):
    """run_r("mean(x)", x=x) is the value of R code, with the keywords as variables."""
    return lambda code, /, **variables: r_session.call("evaluate_for_test", text=code, variables=variables)


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("ESLPARITY_DATA")
    if not folder:
        pytest.skip("needs the public data sets: set ESLPARITY_DATA to their folder")
    return Path(folder).resolve()
