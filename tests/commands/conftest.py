from functools import partial

import pytest

from tests import forked


@pytest.fixture
def command(tmp_path):
    """Runs `eslparity ...` in an empty folder. Keywords are environment variables."""
    return partial(forked.eslparity, tmp_path)


@pytest.fixture
def no_r(tmp_path_factory):
    return {"ESLPARITY_HOME": tmp_path_factory.mktemp("home"), "ESLPARITY_R": "private"}
