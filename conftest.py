"""Fixtures shared by tests/ and properties/."""

import os
from pathlib import Path

import pytest

from eslparity.errors import RUnavailableError
from eslparity.r.session import RSession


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
def run_r(r_session):
    """run_r("mean(x)", x=x) is the value of R code, with the keywords as variables."""
    return lambda code, **variables: r_session.call("evaluate_for_test", text=code, variables=variables)


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("ESLPARITY_DATA")
    if not folder:
        pytest.skip("needs the public data sets: set ESLPARITY_DATA to their folder")
    return Path(folder).resolve()
