import json
import re
import subprocess
import sys

import pytest

from eslparity.catalog.entries import ENTRIES
from eslparity.verify.verification import verify


def test_without_r_it_uses_the_recordings_says_so_and_leaves_only_the_page(command, no_r, tmp_path):
    result = command("verify", "--html", "report.html", **no_r)
    assert (result.returncode, result.stderr) == (0, "")
    assert "R was not run: its answers are recordings of R 4.5" in result.stdout
    assert re.search(r"LM1 \(red = 1\) +0.265 / 0.271 +0.220 / 0.235 +0.220 / 0.235", result.stdout)
    assert "Published claims that are wrong (7 of" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]

    page = (tmp_path / "report.html").read_text()
    order = [page.index(text) for text in ("PASS:", "MATH 574M", "<img", "Every subject", "Published", "Figures")]
    assert order == sorted(order)
    assert page.count('src="data:image/png') == page.count("src=") == 8
    assert "href=" not in page


def test_with_live_r_no_cell_is_empty_and_the_course_agrees_to_ten_digits(live_r):
    report = verify(live_r)
    assert {check.status for check in report.checks} == {"pass"}
    assert {(check.subject, check.way) for check in report.checks} == {
        (subject, way) for subject in ENTRIES for way in ("r", "analytic", "property")
    }
    assert all(check.digits >= 10 for check in report.checks if "course" in check.id and check.source == "eslparity")
    assert all(row.r == row.python for row in report.course)
    assert [row.rule for row in report.course if not row.is_as_published] == ["lm1"]


def test_json_and_a_pattern(command, r_session):
    result = command("verify", "--r", "live", "--json", "-k", "COURSE/l*a")
    document = json.loads(result.stdout)
    assert (result.returncode, document["ok"]) == (0, True)
    assert document["r"] == {"mode": "live", "version": r_session.versions["R"]}
    assert [check["id"] for check in document["checks"]] == ["course/lda"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["verify", "--r", "live"], "eslparity r install"),
        (["record"], "eslparity r install"),
        (["r", "status"], "eslparity r install"),
        (["r", "install", "not a name"], "not the name of an R package"),
        (["verify", "-k", "forest"], "No check matches 'forest'"),
        (["verify", "--html", "missing/report.html"], "does not exist"),
        (["verify", "--html", "."], "is a folder"),
    ],
)
def test_a_job_that_cannot_be_done_gets_one_line_and_status_2(command, no_r, arguments, says):
    result = command(*arguments, **no_r)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert says in result.stderr


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import eslparity.cli", {"numpy", "pandas", "scipy", "hypothesis", "matplotlib"}),
        (
            "import eslparity as ep; ep.lm([1, 2, 4], [1, 3, 2]).se; ep.RStream; ep.Mixture",
            {"pandas", "rpy2", "typer", "mpmath"},
        ),
    ],
)
def test_imports_stay_light(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())
