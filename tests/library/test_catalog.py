"""Every check of `verify`, one test each, from the recordings."""

import pytest

from eslparity.sources.recorded import RecordedR
from eslparity.verify.verification import planned_checks

PLANNED = list(planned_checks(RecordedR()))


@pytest.mark.parametrize("run", [run for _, run in PLANNED], ids=[names[0] for names, _ in PLANNED])
def test_check_passes(run):
    result = run()
    assert result.status == "pass", result
