"""The parent's end of an R worker. R cannot be restarted or interrupted in-process, so it never runs here."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from eslparity.errors import RCodeError, RUnavailableError
from eslparity.r.home import INSTALL_HINT, REFERENCE, Installation, find_r
from eslparity.r.values import Tree, from_r, to_r

_WORKER = Path(__file__).with_name("worker")
_START_SECONDS = 60.0


class RSession:
    """One R process, with its own temporary folder, that answers calls to the functions of our R files."""

    def __init__(
        self,
        installation: Installation | None = None,
        *,
        timeout: float = 300.0,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.installation = installation or find_r()
        self.timeout = timeout
        self._folder = tempfile.TemporaryDirectory(prefix="eslparity-", ignore_cleanup_errors=True)
        self._log = Path(self._folder.name, "worker.log")
        self._replies: queue.SimpleQueue[Tree | None] = queue.SimpleQueue()
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [self.installation.python, _WORKER, REFERENCE / "bridge.R", self._folder.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._folder.name,
                env={**self.installation.environment(), "TMPDIR": self._folder.name, **(environment or {})},
                start_new_session=True,
            )
        threading.Thread(target=self._listen, daemon=True).start()
        self.versions = self._shake_hands()
        """Of R, MASS, class, rpy2, BLAS and LAPACK."""

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Call a function of the loaded R files. Data goes in and comes back as values, never as code."""
        return from_r(self.call_for_tree(function, **arguments))

    def call_for_tree(self, function: str, /, **arguments: Any) -> Tree:
        """As `call`, but the result stays in the form in which R sent it."""
        assert self._process.stdin
        request = to_r({"name": function, "arguments": arguments})
        if not self._process.stdin.closed:
            with contextlib.suppress(BrokenPipeError):  # the missing reply reports a dead worker
                pickle.dump(request, self._process.stdin, protocol=5)
                self._process.stdin.flush()
        failed, outcome = self._receive(self.timeout, "while working")["values"]
        if from_r(failed):
            raise RCodeError(from_r(outcome))
        return dict(outcome)

    def load(self, *paths: Path) -> None:
        """Make the functions of R files callable."""
        self.call("load_code", paths=[str(path) for path in paths])

    def close(self) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        self._replies.put(None)
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(self._process.stdout))
        self._replies.put(None)

    def _receive(self, seconds: float, doing: str) -> Tree:
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            self.close()
            message = f"R gave no answer within {seconds:g} s {doing}, and was stopped. {self._fix()}"
            raise RUnavailableError(message) from None
        except BaseException:
            self.close()  # the reply that is still to come would be taken for the next call's
            raise
        if reply is None:
            last_words = self._last_words()
            self.close()
            raise RUnavailableError(f"R died {doing}{last_words}. {self._fix(last_words)}")
        return reply

    def _shake_hands(self) -> dict[str, str]:
        facts = from_r(self._receive(_START_SECONDS, "while starting"))
        if facts["missing"]:
            self.close()
            raise RUnavailableError(
                f"R {facts['versions']['R']} started without {facts['missing']}. {self._fix()}"
            )
        return dict(facts["versions"])

    def _last_words(self) -> str:
        lines = self._log.read_text(errors="replace").strip().splitlines() if self._log.exists() else []
        return f" ({lines[-1].strip()[:300]})" if lines else ""

    def _fix(self, last_words: str = "") -> str:
        if self.installation.kind == "private":
            return "If it happens again, run `eslparity r install`, which mends a broken R."
        private = f"{INSTALL_HINT[:-1]} and set ESLPARITY_R=private."
        if "symbol" in last_words:
            return f"This rpy2 does not match your R: before R 4.5, install rpy2==3.5.17. Or: {private}"
        return f"Check that `R` works, with MASS and class, and that rpy2 was built for it. Or: {private}"
