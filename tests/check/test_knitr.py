"""Documents run as knitr itself runs them, and what is found in them is reported where it is written."""

import json
import re
import subprocess
from pathlib import Path

import pytest

SLIP = "fit <- glm(am ~ wt, data = mtcars)"


def says(word):
    return f'cat(sprintf("[%s]\\n", {word}))'


def chunk(header, *lines):
    return "\n".join([f"```{{r {header}}}", *lines, "```", ""])


FEATURES = {
    "root.dir": chunk("", 'knitr::opts_knit$set(root.dir = "data")') + chunk("", says('readLines("word.txt")')),
    "back": chunk("", "knitr::opts_knit$set(root.dir = NULL)"),
    "setwd": chunk("", 'setwd("data")', says("basename(getwd())")) + chunk("", says("basename(getwd())")),
    "params": chunk("", says("params$rows"), says("class(params$day)"), says("params$plain")),
    "ref.label": chunk("make, eval=FALSE", says('"made"'), f"{SLIP} # made") + chunk("ref.label='make'"),
    "<<chunk>>": chunk("body, eval=FALSE", says("i"), f"{SLIP} # body")
    + chunk("", "for (i in 1:2) {", "  <<body>>", "}"),
    "file": chunk("file='code/piece.R'"),
    "read_chunk": chunk("", 'knitr::read_chunk("code/labelled.R")') + chunk("second"),
    "child": chunk("child='_part.Rmd'") + chunk("results='asis'", 'cat(knitr::knit_child("_part.Rmd", quiet = TRUE))'),
    "eval": chunk("eval=c(1, 3)", says('"one"'), says('"two"'), says('\n"three"'), "# end")
    + chunk("eval=-1", says('"four"'), f"{SLIP} # eval"),
    "engine": chunk("engine='cat', engine.opts=list(file='made.txt')", "not R")
    + chunk("", says('readLines("made.txt")')),
    "list": chunk("", "knitr::opts_chunk$set(list(eval = FALSE))")
    + chunk("", says('"off"'))
    + chunk("", "#| eval: true", "knitr::opts_chunk$set(eval = TRUE)", says('"on"')),
    "twice": chunk("eval=FALSE", f"{SLIP} # twice") + chunk("", f"{SLIP} # twice"),
    "inline": 'Prose with `r z <- 5; ""` code.\n\n> ```{r}\n> ' + says("z") + "\n> ```\n",
    "stream": chunk("", "set.seed(1); plot(runif(2))") + chunk("cache=TRUE", says("runif(1)")),
    "knit_exit": chunk("", "knitr::knit_exit()", says('"last"')) + chunk("", says('"never"')),
}
MAIN = "---\nparams:\n  rows: !r 2 + 3\n  day: !r Sys.Date()\n  plain: text\n---\n" + "\n".join(FEATURES.values())
NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 2,
    "metadata": {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}},
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Homework\n", "Not code."]},
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": ["x <- 1\n", SLIP]},
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": "d <- stop('no')"},
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": "cat(x)\nd"},
    ],
}
FILES = {
    "a/main.Rmd": MAIN,
    "a/data/word.txt": "word\n",
    "a/code/piece.R": says('"piece"') + f"\n{SLIP}\n",
    "a/code/labelled.R": "## ---- first\nstop()\n\n## ---- second\n" + says('"second"') + f"\n{SLIP}\n",
    "a/_part.Rmd": "---\ntitle: part\n---\n" + chunk("", says('"child"'), SLIP),
    "b/twice.Rmd": chunk("same", says("1")) + chunk("same", says("2")),
    "c/rough.qmd": "---\nexecute:\n  error: true\n---\n"
    + chunk("eval=undefined", says("1"))
    + "```{python}\nimport this\n```\n"
    + "`{r} x <- 2`\n\n{{< include _more.qmd >}}\n"
    + chunk("", "stop('meant')", "quit()")
    + chunk("", says("4")),
    "c/_more.qmd": chunk("", says("x")),
    "d/homework.ipynb": json.dumps(NOTEBOOK),
}

FAILS = chunk("", 'log("a")')
TARGET = chunk("", says("knitr::pandoc_to()"))
TAGGED = [("raises-exception", 'log("a")'), ("skip-execution", "stop()"), ("parameters", says('"ran"'))]
RENDERED = {
    "top.qmd": ("---\nerror: true\n---\n" + FAILS + TARGET, ["html"]),
    "format.qmd": ("---\nerror: false\nformat:\n  docx:\n    error: true\n---\n" + FAILS + TARGET, ["docx"]),
    "execute.qmd": (
        "---\nformat:\n  pdf:\n    execute:\n      eval: false\n---\n"
        + chunk("", "no R")
        + chunk("eval=TRUE", says(1)),
        ["1"],
    ),
    "disabled.qmd": ("---\nexecute:\n  enabled: false\n---\n" + chunk("eval=TRUE", "stop()"), []),
    "drawn.qmd": ("```{dot}\ndigraph { a -> b }\n```\n\n```{mermaid}\ngraph TD\n```\n" + TARGET, ["html"]),
    "word.Rmd": ("---\noutput:\n  word_document: default\n  pdf_document: default\n---\n" + TARGET, ["docx"]),
    "slides.Rmd.txt": ("---\noutput: beamer_presentation\n---\n" + TARGET, ["beamer"]),
    "sweave.Rnw": (
        f"<<a, echo=false, results=hide>>=\nx <- 2\n@\n\\Sexpr{{x <- 3}}\n<<>>=\n{says('x')}\n@\n",
        ["3"],
    ),
    "site/sub/page.qmd": (
        "{{< include parts/_one.qmd >}}\n\n" + FAILS + chunk("", says("two + three")),
        ["site", "5"],
    ),
    "kernel.ipynb": (
        json.dumps(
            NOTEBOOK
            | {"metadata": {"kernelspec": {"name": "ir42", "display_name": "R 4.2"}}}
            | {"cells": [NOTEBOOK["cells"][1] | {"metadata": {"tags": [tag]}, "source": code} for tag, code in TAGGED]}
        ),
        ["ran"],
    ),
}
"""Each with what it says when rmarkdown, Quarto or Jupyter runs it."""
SITE = {
    "site/_quarto.yml": "project:\n  execute-dir: project\nexecute:\n  error: false\n",
    "site/sub/_metadata.yml": "error: true\n",
    "site/sub/parts/_one.qmd": chunk("", says("basename(getwd())")) + "\n{{< include _two.qmd >}}\n",
    "site/sub/_two.qmd": chunk("", "two <- 2") + "\n{{< include /_three.qmd >}}\n",
    "site/_three.qmd": chunk("", "{{< include three.R >}}"),
    "site/sub/three.R": "three <- 3",
}


@pytest.fixture(scope="module")
def checked(check_class):
    return check_class(FILES)


def said(output):
    return re.findall(r"^(?:> )?(?:## )?\[([^]]*)\]$", output, re.MULTILINE)


def knit(r_session, path):
    code = """name <- commandArgs(TRUE); knitr::opts_chunk$set(error = FALSE)
        params <- lapply(knitr::knit_params(readLines(name)), function(param) param$value)
        knitr::knit(name, stdout(), quiet = TRUE)"""
    environment = r_session.installation.environment() | {"LANGUAGE": "en"}
    command = ["Rscript", "--vanilla", "-e", " ".join(code.replace("\n", ";").split()), path.name]
    return subprocess.run(command, cwd=path.parent, env=environment, capture_output=True, text=True)


def test_the_run_is_knitrs_own(r_session, checked):
    folder, results = checked
    ours = said(results["a/main.Rmd"].output)
    assert ours == said(knit(r_session, folder / "a" / "main.Rmd").stdout)
    assert ours[:6] + ours[-1:] == ["word", "data", "a", "5", "Date", "text", "last"]
    assert len(ours) == 20


def test_findings_name_the_file_and_line_where_the_code_is_written(checked):
    results = checked[1]
    lines = MAIN.split("\n")
    last = {word: len(lines) - lines[::-1].index(f"{SLIP} # {word}") for word in ("made", "body", "eval", "twice")}
    expected = {("main.Rmd", line) for line in last.values()} | {("piece.R", 2), ("labelled.R", 6), ("_part.Rmd", 6)}
    result = results["a/main.Rmd"]
    assert sorted((Path(each.file).name, each.line) for each in result.findings) == sorted(expected)
    assert {(Path(each.file).name, each.line) for each in result.checks} == expected
    assert all(SLIP in each.source and Path(each.file).is_file() for each in result.findings)
    assert sorted(results) == ["a/main.Rmd", "b/twice.Rmd", "c/rough.qmd", "d/homework.ipynb"]


def test_duplicate_labels_are_an_error_as_for_knitr_and_the_code_is_still_checked(r_session, checked):
    folder, results = checked
    assert "Duplicate chunk label" in knit(r_session, folder / "b" / "twice.Rmd").stderr
    result = results["b/twice.Rmd"]
    assert [(each.line, each.code, each.severity) for each in result.findings] == [(4, "knit-failed", "error")]
    assert said(result.output) == ["1", "2"]


def test_a_quarto_document_goes_on_after_what_cannot_run(checked):
    result = checked[1]["c/rough.qmd"]
    assert [(each.line, each.code, each.severity) for each in result.findings] == [
        (5, "knit-failed", "error"),
        (8, "chunk-skipped", "note"),
        (15, "script-error", "note"),
        (16, "quit", "note"),
    ]
    assert (said(result.output), result.finished) == (["2"], False)


def test_a_notebook_is_reported_by_cell_and_line(checked):
    result = checked[1]["d/homework.ipynb"]
    assert [(each.cell, each.line, each.code) for each in result.findings] == [
        (2, 2, "glm-no-family"),
        (3, 1, "script-error"),
    ]
    assert "(cell 4 line 2)" in result.findings[1].effect


@pytest.fixture(scope="module")
def rendered(check_class):
    return check_class({name: text for name, (text, _) in RENDERED.items()} | SITE)[1]


@pytest.mark.parametrize("name", RENDERED)
def test_a_document_runs_as_it_does_for_its_author(rendered, name):
    assert (rendered[name].of_severity("error"), said(rendered[name].output)) == ([], RENDERED[name][1])


def test_what_a_document_includes_is_no_submission(rendered):
    assert sorted(rendered) == sorted(RENDERED)
