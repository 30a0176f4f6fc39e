"""The `r_oracle` fixture and its flags. Every pytest run loads this, so its imports wait for the fixture."""

import os
import shlex
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from eslparity.oracle.asking import Mode, SharedR


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("eslparity", "R's answers for the r_oracle fixture")
    group.addoption("--r-record", action="store_true", help="ask R, and store its answers beside the tests")
    group.addoption("--r-live", action="store_true", help="ask R, and fail where it differs from the stored answers")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--r-record") and config.getoption("--r-live"):
        raise pytest.UsageError("--r-record replaces the recordings and --r-live checks them. Pass one of the two.")


@pytest.fixture(scope="session")
def _eslparity_r() -> Iterator["SharedR"]:
    from eslparity.oracle.asking import SharedR

    r = SharedR()
    yield r
    r.close()


@pytest.fixture
def r_oracle(request: pytest.FixtureRequest, _eslparity_r: "SharedR") -> Iterator[Callable[..., Any]]:
    """r_oracle("coef(lm(y ~ x))", x=x, y=y) is the value of R code, from the recording unless a flag asks R."""
    from eslparity.errors import RecordingError, RUnavailableError
    from eslparity.oracle.asking import Oracle

    config, item = request.config, request.node
    mode: Mode = "record" if config.getoption("--r-record") else "live" if config.getoption("--r-live") else "replay"
    test = "::".join([node.name for node in item.listchain() if isinstance(node, pytest.Class)] + [item.name])
    oracle = Oracle(item.path, test, mode, _eslparity_r)

    def ask(code: str, /, **variables: Any) -> Any:
        __tracebackhide__ = True
        try:
            return oracle.ask(code, variables)
        except RecordingError as problem:
            target = f"{os.path.relpath(item.path, config.invocation_params.dir)}::{test}"
            message = f"{problem}\nTo record R's answers, run: pytest --r-record {shlex.quote(target)}"
        except RUnavailableError as problem:
            message = f"--r-{mode} needs a working R. {problem}"
        # No exception that a test could expect, or catch by accident.
        pytest.fail(message, pytrace=False)

    yield ask
    oracle.save()
