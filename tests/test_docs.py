"""The examples of the README and of docs/ run, and show what they really give."""

import doctest
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import eslparity as ep
from eslparity import cli

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python", "pycon")], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, runner = (
        {"__name__": "example"},
        doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE),
    )
    for language, code in blocks(page, "python", "pycon"):
        if language == "python":
            exec(code, names)
        else:
            example = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs


def test_the_regression_test_in_the_readme_passes_in_a_file_of_its_own(r_oracle):
    names = {}
    exec(blocks(TOP / "README.md", "python")[0][1], names)
    names["test_coefficients"](r_oracle)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"(?:\]\(|src=\")(?!http|#)([^)#\"]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_lists_every_public_name():
    page = (TOP / "docs" / "api.md").read_text(encoding="utf-8")
    public = [*ep.__all__, *ep.formula.__all__, *ep.figures.__all__, *ep.testing.__all__]
    assert [name for name in public if not re.search(rf"[`.]{name}\b", page)] == []


def test_the_readme_shows_real_output():
    def skeleton(text):
        """Digits of agreement vary with the processor."""
        return [" ".join(re.sub(r"[\d.]+ digits", "digits", line).split()) for line in text.splitlines()]

    real = skeleton(CliRunner().invoke(cli.app, ["verify", "--r", "recorded"]).output)
    shown = skeleton(blocks(TOP / "README.md", "text")[0][1])
    assert [line for line in shown if line not in [*real, "..."]] == []
