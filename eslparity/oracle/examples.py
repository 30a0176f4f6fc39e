"""Tests under Hypothesis's `@given`: the examples that asked R are recorded, and replayed in place of new ones.

A seed would not do. The examples that it gives change with Hypothesis's version and with the constants in the
user's source.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from hypothesis import Phase, settings
from hypothesis.control import current_build_context, currently_in_test_context
from hypothesis.database import ExampleDatabase, choices_to_bytes

_KEY = b"r_oracle"


class Examples:
    """Those of one test."""

    def __init__(self, test: Any) -> None:
        self._test = getattr(test, "__func__", test)
        self._settings = self._test._hypothesis_internal_use_settings
        self._met: dict[int, Any] = {}

    def prepare(self, recorded: Sequence[bytes]) -> None:
        """R's start would miss any deadline, and R has answered none of the examples that shrinking tries."""
        replay: dict[str, Any] = {
            "database": _Recorded(recorded),
            "derandomize": False,
            "phases": [Phase.explicit, Phase.reuse],
            "max_examples": len(recorded) + 1,
        }
        self._test._hypothesis_internal_use_settings = settings(
            self._settings, deadline=None, **(replay if recorded else {})
        )
        if recorded:
            self._test._hypothesis_internal_database_key = _KEY

    def restore(self) -> None:
        self._test._hypothesis_internal_use_settings = self._settings
        vars(self._test).pop("_hypothesis_internal_database_key", None)

    def note_current(self) -> None:
        """It is read later, since the test may draw more."""
        if currently_in_test_context():
            data = current_build_context().data
            self._met[id(data)] = data

    @property
    def met(self) -> list[bytes]:
        """An explicit `@example` made no choices, and runs anyway."""
        return list(dict.fromkeys(choices_to_bytes(data.choices) for data in self._met.values() if data.choices))


class _Recorded(ExampleDatabase):
    def __init__(self, examples: Sequence[bytes]) -> None:
        super().__init__()
        self._examples = examples

    def fetch(self, key: bytes) -> Iterable[bytes]:
        return self._examples if key == _KEY else ()

    def save(self, key: bytes, value: bytes) -> None:
        """A run that does not record changes nothing."""

    delete = save
