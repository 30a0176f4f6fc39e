"""Deliberately wrong implementations, each of which must turn `verify` red."""

import pytest
from typer.testing import CliRunner

from eslparity import cli
from eslparity.catalog.entries import ENTRIES
from eslparity.sources.recorded import RecordedR
from eslparity.verify.verification import verify
from tests.wrong import modules

WRONG = {name: wrong for module in modules() for name, wrong in getattr(module, "WRONG", {}).items()}


@pytest.mark.parametrize("name", WRONG)
def test_is_caught(name, monkeypatch):
    subject, ways, replacement = WRONG[name]
    monkeypatch.setattr(*replacement, raising=name != "terms as written")
    report = verify(RecordedR(), f"{subject}/")
    assert not report.ok
    assert {check.way for check in report.checks if check.status == "fail"} >= set(ways.split())


def test_every_subject_has_one():
    assert {subject for subject, _, _ in WRONG.values()} == set(ENTRIES)


def test_the_command_goes_red_and_names_the_quantity_the_element_and_both_values(monkeypatch, tmp_path):
    monkeypatch.setattr(*WRONG["n for n - K"][2])
    result = CliRunner().invoke(cli.app, ["verify", "--r", "recorded", "-k", "lda", "--html", tmp_path / "report.html"])
    assert result.exit_code == 1
    assert "fail course/lda (r, eslparity): scaling[" in result.output
    assert "expected 0.76270714930613" in result.output or "expected -0.65024950751961" in result.output
    assert "Correct digits of posterior: eslparity 0." in result.output
    assert "FAIL: " in (tmp_path / "report.html").read_text()
