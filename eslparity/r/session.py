"""Calls into an R worker. R cannot be restarted or interrupted in-process, so it never runs here."""

from pathlib import Path
from typing import Any, Self

from eslparity.errors import RCodeError
from eslparity.r.home import Installation, find_r
from eslparity.r.process import Worker
from eslparity.r.values import Tree, from_r, to_r


class RSession:
    """One R process, with its own temporary folder, that answers calls to the functions of our R files."""

    def __init__(self, installation: Installation | None = None) -> None:
        self.installation = installation or find_r()
        self.timeout = 300.0
        """The seconds that a call may take."""
        self._worker = Worker(self.installation, "calls")
        self.versions = self._worker.shake_hands()
        """Of R, MASS, class, rpy2, BLAS and LAPACK."""

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Call a function of the loaded R files. Data goes in and comes back as values, never as code."""
        return from_r(self.call_for_tree(function, **arguments))

    def call_for_tree(self, function: str, /, **arguments: Any) -> Tree:
        """As `call`, but the result stays in the form in which R sent it."""
        self._worker.send(to_r({"name": function, "arguments": arguments}))
        failed, outcome = self._worker.receive(self.timeout, "while working")["values"]
        if from_r(failed):
            raise RCodeError(from_r(outcome))
        return dict(outcome)

    def load(self, *paths: Path) -> None:
        """Make the functions of R files callable."""
        self.call("load_code", paths=[str(path) for path in paths])

    def close(self) -> None:
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
