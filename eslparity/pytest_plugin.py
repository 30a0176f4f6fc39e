"""The `r_oracle` fixture and its flags.

Every pytest run loads this, whatever its version. So imports wait for the fixture, annotations are not evaluated, and
the hooks use nothing that pytest 6 lacks.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from eslparity.oracle.suite import Owner, Suite

_WATCHER = "eslparity-watcher"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("eslparity", "R's answers for the r_oracle fixture")
    group.addoption("--r-record", action="store_true", help="ask R, and store its answers beside the tests")
    group.addoption("--r-live", action="store_true", help="ask R, and fail where it differs from the stored answers")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--r-record") and config.getoption("--r-live"):
        raise pytest.UsageError("--r-record replaces the recordings and --r-live checks them. Pass one of the two.")
    config.pluginmanager.register(_Watcher(), _WATCHER)


@pytest.fixture(scope="session")
def r_oracle(pytestconfig: pytest.Config) -> Iterator[Callable[..., Any]]:
    """r_oracle("coef(lm(y ~ x))", x=x, y=y) is the value of R code, from the recording unless a flag asks R."""
    if int(pytest.__version__.split(".")[0]) < 7:
        pytest.fail(f"r_oracle needs pytest 7 or later, and this is {pytest.__version__}. Upgrade it.", pytrace=False)
    from eslparity.oracle.suite import Suite

    watcher: Any = pytestconfig.pluginmanager.get_plugin(_WATCHER)
    watcher.suite = suite = Suite(pytestconfig)

    def ask(code: str, /, **variables: Any) -> Any:
        __tracebackhide__ = True
        return suite.ask(watcher.item, watcher.asking_fixture(), code, variables)

    yield ask
    suite.close()


class _Watcher:
    """Knows which test, or which fixture of a wider scope, is running."""

    def __init__(self) -> None:
        self.suite: Suite | None = None
        self.item: Any = None
        self._has_passed = False
        self._fixtures: list[tuple[Any, Any]] = []
        self._parameters: dict[str, list[str]] = {}
        """Of each fixture and of those that it uses."""

    def asking_fixture(self) -> Owner | None:
        from eslparity.oracle.suite import name_of

        if not self._fixtures or self._fixtures[-1][1].scope == "function":
            return None
        fixture, request = self._fixtures[-1]
        parameters = "-".join(self._parameters[fixture.argname])
        name = f"fixture {fixture.argname}" + f"[{parameters}]" * bool(parameters)
        if request.scope in ("module", "class"):
            return request.node.path, "::".join(filter(None, [name_of(request.node), name]))
        return Path(inspect.getfile(inspect.unwrap(fixture.func))), name

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Iterator[None]:
        own = []
        if hasattr(request, "param"):
            own = [str(request.param if type(request.param) in (str, float, bool) else request.param_index)]
        inherited = [each for name in fixturedef.argnames for each in self._parameters.get(name, [])]
        self._parameters[fixturedef.argname] = inherited + own
        self._fixtures.append((fixturedef, request))
        yield
        self._fixtures.pop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._end_test()  # a teardown that raised has skipped our hook
        self.item, self._has_passed = item, False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self._has_passed = report.passed

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> None:
        if self.suite and "r_oracle" in pyfuncitem.fixturenames and hasattr(pyfuncitem.obj, "is_hypothesis_test"):
            self.suite.before_examples(pyfuncitem)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if self.suite:
            self.suite.after_examples(item)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_teardown(self) -> None:
        self._end_test()

    def pytest_sessionfinish(self) -> None:
        self._end_test()

    def _end_test(self) -> None:
        if self.suite and self.item:
            self.suite.end_of_test(self.item, has_passed=self._has_passed)
        self.item = None
