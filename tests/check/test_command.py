"""`eslparity check` as it is typed, and its manual page."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

COMMAND = [sys.executable, "-m", "eslparity", "check"]
FIT = "lm(dist ~ speed, cars)\n"
COPIES = 'write.csv(read.csv("data.csv"), "C:/hw/d.csv"); d <- read.csv("C:/hw/d.csv")'


def check(folder, *arguments, **environment):
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


def marks(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def test_every_form_of_report_keeps_users_text_as_text(r_session, tmp_path):
    odd = '=cmd|"<b> [red]é\x1b[2J.R'
    (tmp_path / odd).write_text('stop("<script>alert(1)</script>") # \x1b[31m\n' + FIT)
    (tmp_path / "crash.R").write_text("tools::pskill(Sys.getpid(), 9)")
    (tmp_path / "good.R").write_bytes(f"# 线性回归模型\r\n{FIT}".encode("gbk"))
    done = check(tmp_path, ".", "--csv", "marks.csv", "--html", "page.html")
    assert (done.returncode, done.stderr) == (1, "")
    assert "\x1b" not in done.stdout
    assert "[red]" in done.stdout
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert" in page
    assert "<script" not in page
    assert [(row["file"][:6], row["status"]) for row in marks(tmp_path)] == [
        ("./=cmd", "error"),
        ("crash.", "error"),
        ("good.R", "ok"),
    ]

    again = check(tmp_path, "good.R", "--json", "--csv", "marks.csv", "--html", "page.html")
    report = json.loads(again.stdout)
    assert (again.returncode, report["schema"], report["ok"], report["r"]["mode"]) == (0, 1, True, "live")
    assert report["checks"][0].items() >= {"subject": "lm", "status": "pass", "file": "good.R", "line": 2}.items()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP], ids=["Ctrl-C", "closed terminal"])
def test_an_interrupted_run_reports_the_results_so_far(r_session, tmp_path, tmp_path_factory, ending):
    temporary = tmp_path_factory.mktemp("temporary")
    (tmp_path / "a.R").write_text(
        f'{FIT}{{ Sys.sleep(0.3); file.create(file.path(tempdir(), "started")); Sys.sleep(600) }}'
    )
    (tmp_path / "b.R").write_text(FIT)
    command, environment = [*COMMAND, ".", "--json", "--jobs", "1"], os.environ | {"TMPDIR": str(temporary)}
    if ending == signal.SIGHUP:
        command.remove("--json")
    with psutil.Popen(
        [*command, "--csv", "marks.csv"], cwd=tmp_path, env=environment, stdout=subprocess.PIPE
    ) as process:
        while not list(temporary.glob("*/Rtmp*/started")) and process.poll() is None:
            time.sleep(0.05)
        workers = process.children(recursive=True)
        if ending == signal.SIGHUP:
            process.stdout.close()
        process.send_signal(ending)
        if ending == signal.SIGINT:
            report = json.load(process.stdout)
            assert ([check["status"] for check in report["checks"]], report["not_started"]) == (["pass"], ["b.R"])
            assert process.wait() == 2
    assert [(row["file"], row["status"], row["error_list"]) for row in marks(tmp_path)] == [
        ("a.R", "error", "interrupted (line 2)"),
        ("b.R", "not started", ""),
    ]
    assert workers
    assert not any(worker.is_running() for worker in workers)
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["a.R"], "eslparity r install"),
        (["missing.R"], "does not exist"),
        (["data.csv"], "is not an .R"),
        (["empty"], "holds no .R"),
        (["a.R", "--html", "a.R"], "name of a script"),
        (["a.R", "--csv", "link"], "name of a script"),
        (["a.R", "--csv", "data.csv"], "not an earlier report"),
        (["a.R", "--csv", "out", "--html", "out"], "its own file"),
        (["a.R", "--timeout", "nan"], "at least"),
    ],
)
def test_a_job_that_cannot_be_done_gets_one_line(tmp_path, arguments, advice):
    (tmp_path / "a.R").write_text(FIT)
    (tmp_path / "link").symlink_to("a.R")
    (tmp_path / "data.csv").write_text("x\n1\n")
    (tmp_path / "empty").mkdir()
    done = check(tmp_path, *arguments, ESLPARITY_HOME=str(tmp_path / "no-r"), ESLPARITY_R="private")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert advice in done.stderr
    assert ((tmp_path / "a.R").read_text(), (tmp_path / "data.csv").read_text()) == (FIT, "x\n1\n")


def test_the_help_says_that_it_is_no_sandbox(tmp_path):
    assert "not a security sandbox" in " ".join(check(tmp_path, "--help").stdout.split())


def test_everyone_in_a_download_is_in_every_report(r_session, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as download:
        download.writestr("ngada_101_901_hw.R", f'# Ada\nsource("tools.R"); {COPIES}\n{FIT}')
        download.writestr("ngada_101_902_data-1.csv", "x,y\n1,2\n2,3\n3,5\n")
        download.writestr("ngada_101_903_tools.R", "tool <- 1")
        download.writestr("yubo_102_904_hw.pdf", "%PDF-1.4")
        download.writestr("=cy_103_905_hw.R.txt", FIT)
    (tmp_path / "key.R").write_text(FIT)
    done = check(tmp_path, "all.zip", "--key", "key.R", "--csv", "marks.csv", "--html", "all.html", "--feedback", "out")
    assert (done.returncode, done.stderr) == (1, "")
    assert [(row["student"], row["id"], row["status"], row["answers_matching"]) for row in marks(tmp_path)] == [
        ("'=cy", "103", "ok", "1"),
        ("ngada", "101", "ok", "1"),
        ("yubo", "102", "error", "0"),
    ]
    for text in (done.stdout, (tmp_path / "all.html").read_text(encoding="utf-8")):
        assert all(name in text for name in ("=cy (103)", "ngada (101)", "yubo (102)", "nothing to run"))
        assert "eslparity-worker" not in text
    pages = {page.name: page.read_text(encoding="utf-8") for page in (tmp_path / "out").iterdir()}
    assert sorted(pages) == ["=cy-103.html", "ngada-101.html", "yubo-102.html"]
    assert [name for name, page in pages.items() if "# Ada" in page] == ["ngada-101.html"]
    assert "You handed in nothing that we can run." in pages["yubo-102.html"]


def test_a_page_of_feedback_is_replaced_only_by_the_same_students(r_session, tmp_path):
    def pages():
        return {page.stem: re.findall(r"# (\w+)<", page.read_text("utf-8")) for page in (tmp_path / "out").iterdir()}

    for student in ("ann", "bob"):
        (tmp_path / student).mkdir()
        (tmp_path / student / "hw.R").write_text(f"# {student}\n{FIT}")
        done = check(tmp_path / student, "hw.R", "--feedback", "../out")
    assert (pages(), done.stderr) == ({"hw": ["ann"], "hw-2": ["bob"]}, "The page of hw is ../out/hw-2.html.\n")
    (tmp_path / "bob" / "hw.R").write_text(f"# again\n{FIT}")
    assert check(tmp_path, ".", "--feedback", "out").returncode == 0
    assert pages() == {"hw": ["ann"], "hw-2": ["again"]}
