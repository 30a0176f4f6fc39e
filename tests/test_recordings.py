import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from eslparity.errors import RecordingError
from eslparity.parity import check
from eslparity.r.text import tree_from_json
from eslparity.sources import recorded
from eslparity.sources.live import answer_from
from eslparity.sources.recorded import RECORDINGS, RecordedR, record
from eslparity.verify.verification import r_cases

CASES = {case.id: case for case in r_cases()}
PLAIN = CASES["lm/plain"]


def test_the_shipped_recordings_are_what_live_r_gives(live_r):
    results = [check(case, RecordedR(), live_r, "r") for case in CASES.values()]
    assert [str(result) for result in results if result.status != "pass"] == []


def test_they_hold_each_case_once_and_nothing_else():
    stored = [name for path in RECORDINGS.glob("*.json") for name in json.loads(path.read_bytes())["cases"]]
    assert sorted(stored) == sorted(case.id for case in r_cases())


def test_a_recording_keeps_every_bit_and_names_its_versions(live_r, tmp_path):
    [path] = record([PLAIN, CASES["lm/aliased"]], live_r, tmp_path)
    assert json.loads(path.read_text())["versions"].keys() >= {"R", "MASS", "class", "BLAS"}
    assert check(CASES["lm/aliased"], RecordedR(tmp_path), live_r, "r").digits == 16


def test_a_format_1_recording_still_opens():
    stored = json.loads(Path(__file__).with_name("recording-format-1.json").read_bytes())
    answer = answer_from(tree_from_json(stored["cases"]["lm/nested"]["answer"]))
    assert stored["format"] == 1
    assert answer.values["table"]["Res.Df"].tolist() == [33, 32, 31]
    assert np.isnan(answer.values["table"].loc["1", "F"])


def test_changed_inputs_make_it_stale_but_their_last_bit_does_not():
    x = PLAIN.inputs["x"]
    assert RecordedR().answer(PLAIN.changed(x=np.nextafter(x, np.inf))).values
    for changed in (PLAIN.changed(x=x + 1e-8), PLAIN.changed(x=x.reshape(-1, 1)), PLAIN.changed(intercept=False)):
        with pytest.raises(RecordingError, match=r"lm/plain is stale: its inputs .* `eslparity record`"):
            RecordedR().answer(changed)


def test_changed_r_code_makes_it_stale_but_its_line_ends_do_not(tmp_path, monkeypatch):
    copies = [Path(shutil.copy(path, tmp_path)) for path in recorded.answer_files()]
    monkeypatch.setattr(recorded, "answer_files", lambda: copies)
    copies[0].write_bytes(copies[0].read_bytes().replace(b"\n", b"\r\n"))
    assert RecordedR().answer(PLAIN).values
    copies[0].write_text(copies[0].read_text() + "x <- 1\n")
    with pytest.raises(RecordingError, match="stale: the R code has changed"):
        RecordedR().answer(PLAIN)


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text[:500], "missing or damaged"),
        (lambda text: "[]", "missing or damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2, not 1. Upgrade"),
        (lambda text: text.replace('"lm/plain"', '"other"'), "no recording of lm/plain"),
        (lambda text: text.replace('"double"', '"dubble"'), "lm/plain is damaged"),
    ],
)
def test_a_damaged_recording_is_refused(tmp_path, damage, says):
    (tmp_path / "lm.json").write_text(damage((RECORDINGS / "lm.json").read_text()))
    with pytest.raises(RecordingError, match=says):
        RecordedR(tmp_path).answer(PLAIN)
