"""The one writer: it refuses before the work, replaces only our reports, and keeps what a teacher added."""

import os
import stat
from pathlib import Path

import pytest

from eslparity import InputError
from eslparity.cli import output
from eslparity.parity import Report, RInfo

PAGE = "<!doctype html>\n<html><head><title>check · eslparity</title>"
HEADER = "file,status,finished,mistakes,mismatches"
NEW = f"{HEADER},q1\r\na.R,ok,True,0,0,has\r\né.R,mistake,True,1,0,lacks\r\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rewritten(saved, encoding="utf-8-sig"):
    (path := Path("marks.csv")).write_bytes(saved.encode(encoding))
    output.require_outputs(csv=path)
    output.write_table(path, NEW)
    return path.read_bytes().decode(encoding).splitlines()


@pytest.mark.parametrize("option", ["html", "csv"])
@pytest.mark.parametrize(
    "content", [b"name,grade\nAda,A\n", b"<!doctype html><title>Using eslparity</title>", b"PK\x03\x04\x00\x81\x8d"]
)
def test_another_file_is_never_replaced(option, content):
    Path("grades").write_bytes(content)
    (link := Path("link")).symlink_to("grades")
    with pytest.raises(InputError, match="link exists and is not an earlier report"):
        output.require_outputs(**{option: link})
    with pytest.raises(InputError, match="not an earlier report"):
        output.write_page(link, PAGE) if option == "html" else output.write_table(link, NEW)
    assert link.read_bytes() == content


def test_a_page_does_not_replace_the_table():
    output.write_table(Path("marks"), NEW)
    with pytest.raises(InputError, match="not an earlier report"):
        output.require_outputs(html=Path("marks"))


def test_an_earlier_page_is_replaced_through_its_link_and_keeps_its_mode():
    output.write_page(real := Path("real.html"), PAGE)
    real.chmod(0o600)
    (link := Path("link.html")).symlink_to(real)
    output.write_page(link, PAGE + "new")
    assert (real.read_text(encoding="utf-8"), stat.S_IMODE(real.stat().st_mode)) == (PAGE + "new", 0o600)
    assert sorted(Path().iterdir()) == [link, real]


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ({"html": "."}, "is a folder"),
        ({"html": "none/page.html"}, "the folder none does not exist"),
        ({"csv": "new.Rmd"}, "name of a script"),
        ({"html": "x" * 300}, "Cannot write x+: file name too long"),
        ({"html": "loop"}, "Cannot write loop"),
        ({"html": "same", "csv": "out/../same"}, "--csv and --html both name"),
        ({"html": "out/b.html", "feedback": "out"}, "--html and --feedback both name"),
        ({"feedback": "out/a.html/deeper"}, "a.html is not a folder"),
        ({"feedback": "out"}, "a.html exists and is not an earlier report"),
    ],
)
def test_a_bad_target_is_refused_before_the_work(targets, message):
    Path("out").mkdir()
    Path("out/a.html").write_text("A student's own page")
    Path("loop").symlink_to("loop")
    with pytest.raises(InputError, match=message):
        output.require_outputs(**{name: Path(path) for name, path in targets.items()}, pages=["a.html", "b.html"])


def test_a_folder_that_cannot_be_written(monkeypatch):
    def refuse(dir):  # the tests may run as root, whom no mode stops
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(output.tempfile, "TemporaryFile", refuse)
    with pytest.raises(InputError, match=r"Cannot write page\.html: permission denied\. Name a place"):
        output.require_outputs(html=Path("page.html"))


def test_the_feedback_folder_is_made_only_when_it_is_written():
    output.require_outputs(feedback=Path("week/out"), pages=["ada/hw.html"])
    assert not list(Path().iterdir())
    output.write_page(Path("week/out/ada/hw.html"), PAGE)
    output.require_outputs(feedback=Path("week/out"), pages=["ada/hw.html"])


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo(pipe := Path("pipe"))
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    output.write_page(pipe, PAGE)
    assert os.read(reader, 1000).decode() == PAGE
    os.close(reader)


def test_a_file_that_appears_during_the_work_costs_no_other_form_of_the_report(capsys):
    Path("page.html").write_text("mine")
    with pytest.raises(InputError, match="not an earlier report"):
        output.finish(
            Report(RInfo("none", None), (), ()),
            as_json=True,
            html=Path("page.html"),
            show=print,
            page=lambda: PAGE,
            write_others=lambda: output.write_table(Path("marks.csv"), NEW),
        )
    assert '"schema": 1' in capsys.readouterr().out
    assert (Path("page.html").read_text(), Path("marks.csv").read_bytes()) == ("mine", NEW.encode("utf-8-sig"))


def test_a_table_that_nobody_added_to_is_replaced():
    assert rewritten(f"{HEADER}\na.R,error,False,3,0\ngone.R,ok,True,0,0\n") == NEW.splitlines()


def test_all_that_a_teacher_added_stays_in_its_place(capsys):
    saved = f"""Week 3
grade,{HEADER},remark,remark
B,./é.R,ok,TRUE,0,0,"late, twice",=1+1,no heading
A,gone.R,ok,TRUE,0,0
,absent.R,missing

,a.R,error,FALSE,2,0,,
"""
    assert rewritten(saved) == [
        "Week 3",
        f"grade,{HEADER},remark,remark,,q1",
        'B,é.R,mistake,True,1,0,"late, twice",=1+1,no heading,lacks',
        "A,gone.R,ok,TRUE,0,0,,,,",
        ",absent.R,missing,,,,,,,",
        ",,,,,,,,,",
        ",a.R,ok,True,0,0,,,,has",
    ]
    assert "in 1 of its rows" in capsys.readouterr().err


def test_the_answers_of_an_earlier_key_do_not_stay_beside_new_results():
    saved = f"{HEADER},answer_1 (MSE),answer_1\na.R,ok,True,0,0,matches,5\n"
    assert rewritten(saved)[:2] == [f"{HEADER},answer_1,q1", "a.R,ok,True,0,0,5,has"]
    assert rewritten(f"{saved}gone.R,ok,True,0,0,differs,2\n")[1:3] == [
        "a.R,ok,True,0,0,,5,has",
        "gone.R,ok,True,0,0,differs,2,",
    ]


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (";", "utf-8-sig")])
def test_a_table_as_a_spreadsheet_saves_it(separator, encoding):
    saved = f"{HEADER},Note\r\né.R,ok,WAHR,0,0,schön\r\n".replace(",", separator)
    expected = [f"{HEADER},Note,q1", "é.R,mistake,True,1,0,schön,lacks", "a.R,ok,True,0,0,,has"]
    assert rewritten(saved, encoding) == [line.replace(",", separator) for line in expected]


@pytest.mark.parametrize(
    "arguments",
    [
        ["verify", "--html", "lm.json"],
        ["compare", "lm.json", "--formula", "y ~ x", "--model", "lm", "--html", "lm.json"],
        ["record", "--to", "."],
    ],
)
def test_every_command_goes_through_it(command, arguments):
    Path("lm.json").write_text("mine")
    done = command(*arguments)
    assert (done.returncode, done.stdout, Path("lm.json").read_text()) == (2, "", "mine")
    assert "not an earlier report" in done.stderr


FULL = "file,status,finished,mistakes,errors,mismatches,notes,note_list,student,id"
RUN = f"{FULL}\r\na.R,ok,True,0,0,0,1,no-seed (line 2),Ann,007\r\nb.R,mistake,True,1,0,0,0,,Bo,8\r\n"


def updated(saved, new=RUN):
    (path := Path("marks.csv")).write_text(saved)
    for _ in range(2):  # the second time, our own columns must be known again
        output.write_table(path, new)
    return path.read_text(encoding="utf-8-sig").splitlines()


@pytest.mark.parametrize(
    ("name", "cell"),
    [("notes", "see me"), ("notes", "17"), ("notes", ""), ("status", "graded"), ("errors", "2"), ("file", "x.pdf")],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_teachers_column_of_our_name_stays_the_teachers(name, cell, is_first):
    def beside(theirs, ours):
        return f"{theirs},{ours}" if is_first else f"{ours},{theirs}"

    saved = [beside(name, FULL), beside(cell, "a.R,error,False,0,1,0,0,,Ann,7")]
    header, ann, bo = RUN.splitlines()
    assert updated("\n".join(saved)) == [beside(name, header), beside(cell, ann), beside("", bo)]


def test_our_column_gets_another_name_where_the_teacher_has_taken_it_over():
    saved = "file,status,finished,mistakes,errors,mismatches,notes,note_list,id\na.R,ok,True,0,0,0,well done,,s123\n"
    assert updated(saved) == [
        "file,status,finished,mistakes,errors,mismatches,notes,note_list,id,notes (eslparity),student,id (eslparity)",
        "a.R,ok,True,0,0,0,well done,no-seed (line 2),s123,1,Ann,007",
        "b.R,mistake,True,1,0,0,,,,0,Bo,8",
    ]


def test_an_interrupted_run_keeps_the_rows_that_it_did_not_finish():
    saved = f"{HEADER},error_list\na.R,ok,True,0,0,\nb.R,ok,True,0,0,\nc.R,mistake,True,2,0,\n"
    cut = [
        "a.R,mistake,True,1,0,",
        "b.R,error,False,0,0,interrupted (line 1)",
        "c.R,not started,,,,",
        "d.R,not started,,,,",
    ]
    assert updated(saved, "\n".join([f"{HEADER},error_list", *cut]))[1:] == [cut[0], *saved.splitlines()[2:], cut[3]]


def test_a_row_is_found_however_its_path_is_spelt_and_stays_if_the_run_did_not_cover_it(tmp_path):
    for name in ("a.R", "b.R", "class/helper.R"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    rows = [f"{name},ok,True,0,0,{grade}" for name, grade in (("a.R", "A"), ("b.R", ""), ("class/helper.R", ""))]
    (path := Path("marks.csv")).write_text("\n".join([f"{HEADER},grade", *rows]))
    output.write_table(path, f"{HEADER}\n{tmp_path}/a.R,error,True,0,0\n", [tmp_path / "a.R", Path("class")])
    assert path.read_text(encoding="utf-8-sig").splitlines()[1:] == [f"{tmp_path}/a.R,error,True,0,0,A", rows[1]]
