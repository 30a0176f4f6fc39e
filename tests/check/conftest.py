import functools
from pathlib import Path

import pytest

from eslparity.check.batch import check_scripts
from eslparity.check.limits import Settings

CASES = Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def case(r_session):
    """The result for a script of cases/, which is run only once."""
    return functools.cache(lambda name: check_scripts([CASES / name], Settings()).scripts[0])


@pytest.fixture
def check_code(r_session, tmp_path):
    """The result for R code, saved in the test's folder."""

    def check(code, name="script.R", **settings):
        (tmp_path / name).write_text(code, encoding="utf-8")
        return check_scripts([tmp_path / name], Settings(**settings)).scripts[0]

    return check
