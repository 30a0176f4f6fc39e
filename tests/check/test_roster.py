"""Who handed in what. No R is needed."""

import io
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from eslparity.check.roster import archives
from eslparity.check.roster.reading import read_roster
from eslparity.errors import InputError

FIT = "fit <- lm(dist ~ speed, cars)\nsummary(fit)\n"


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def save(files, folder="class"):
    """`files` has the content of each, or is their names, between spaces or bars."""
    if isinstance(files, str):
        files = dict.fromkeys(files.split("|" if "|" in files else None), FIT)
    for name, content in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def students(*paths, **options):
    """By label, how many of their scripts are run."""
    with read_roster([Path(path) for path in paths], for_feedback=True, **options) as roster:
        run = {str(script.shown) for script in roster.scripts}
        assert all(author.files for author in roster.authors)
        return {author.label: len(run.intersection(author.files)) for author in roster.authors}


def parts(names, people):
    return " ".join(f"{person}/{name}" for person in people.split() for name in names.split())


PLAIN = {
    "loose": ("ada.R bo.Rmd Ada.Rmd cy.R.txt di.Rnw", {"Ada": 1, "ada-2": 1, "bo": 1, "cy": 1, "di": 1}),
    "a folder each": ("ada/q1.R ada/q2.R bo/hw3_part1.R bo/Part2b.R cy/code/all.R", {"ada": 2, "bo": 2, "cy": 1}),
    "their own name": ("ada/ada_q1.R ada/ada_q2.R bo/ridge.R bo/ridge.Rmd", {"ada": 2, "bo": 2}),
    "a project each": ("ada/a.Rproj ada/ridge.R ada/trees.R bo/hw.R", {"ada": 2, "bo": 1}),
    "one layout for all": (
        parts("ridge.R trees.R", "ada bo cy di eve"),
        dict.fromkeys(["ada", "bo", "cy", "di", "eve"], 2),
    ),
    "in doubt": (parts("ada.R bo.R", "ridge trees"), {"ridge-ada": 1, "ridge-bo": 1, "trees-ada": 1, "trees-bo": 1}),
    "assignments": (parts("ada.R bo.R", "hw1 hw2"), {"hw1-ada": 1, "hw1-bo": 1, "hw2-ada": 1, "hw2-bo": 1}),
    "with a project": ("hw1/a.Rproj hw1/ada.R hw1/bo.R hw2/ada.R", {"hw1-ada": 1, "hw1-bo": 1, "hw2-ada": 1}),
    "late": ("ada/hw.R bo/hw.R late/di.R late/eve.pdf", {"ada": 1, "bo": 1, "late-di": 1, "late-eve": 0}),
    "sections": ("am/ada/hw.R am/bo/hw.R pm/cy/hw.R pm/di/hw.pdf", {"am-ada": 1, "am-bo": 1, "pm-cy": 1, "pm-di": 0}),
    "ids": (
        "am/hw_1001.R|am/hw_1002.R|pm/hw.R|pm/hw (1).R",
        {"am-hw_1001": 1, "am-hw_1002": 1, "pm-hw": 1, "pm-hw (1)": 1},
    ),
    "versions": ("ada/hw_v1.R ada/hw_v2.R bo/hw.R", {"ada-hw_v1": 1, "ada-hw_v2": 1, "bo": 1}),
    "initials": ("am/hw3_a.R am/hw3_b.R", {"hw3_a": 1, "hw3_b": 1}),
    "a teacher's repository": ("am/.git/HEAD am/ada.R am/bo.R pm/cy.R", {"am-ada": 1, "am-bo": 1, "pm": 1}),
    "code under other names": ("ada.R bo_hw3 cy.R.bak", {"ada": 1, "bo_hw3": 0, "cy.R": 0}),
    "a wrapper": ("fall/hw3/ada/hw.R fall/hw3/bo/hw.R", {"ada": 1, "bo": 1}),
    "reports": (
        "ada.Rmd ada.html ada_report.pdf ada_files/a.png bo.pdf bo.docx cy.txt Rplots.pdf",
        {"ada": 1, "bo": 0, "cy": 0},
    ),
    "no work": ("ada/hw.R ada/figures/a.pdf bo/hw.R cy/notes.csv data/d.csv", {"ada": 1, "bo": 1, "cy": 0}),
    "a course's prefix": ("stat_574_3_ada.R stat_574_3_bo.R", {"stat_574_3_ada": 1, "stat_574_3_bo": 1}),
    "with numbers": ("stat_574_1001_ada.R stat_574_1002_bo.pdf", {"stat_574_1001_ada": 1, "stat_574_1002_bo": 0}),
    "two courses": (
        "esl_4_10_ada.R esl_4_11_bo.R isl_5_12_cy.R",
        {"esl_4_10_ada": 1, "esl_4_11_bo": 1, "isl_5_12_cy": 1},
    ),
    "dates": ("ada_2026_1014_hw.R bo_2026_1015_hw.R", {"ada_2026_1014_hw": 1, "bo_2026_1015_hw": 1}),
}


@pytest.mark.parametrize("layout", PLAIN)
def test_scripts_are_put_together_only_when_they_are_plainly_one_students(layout):
    files, expected = PLAIN[layout]
    assert students(save(files)) == expected


READS = 'd <- read.csv("data.csv"); source("tools.R")\n' + FIT
GRADESCOPE = """submission_11:\n  :submitters:\n  - :name: Ada Ng\n    :sid: '007'
  :created_at: 2026-10-01 10:00:00.0 Z
submission_12:\n  :submitters:\n  - :name: Bo\n    :sid: 8\n  - :name: Cy\n    :email: cy@example.org\n"""
BLACKBOARD = "HW_1 (fall)_{}_attempt_2026-10-14-12-00-00"
SYSTEMS = {
    "Canvas": ("ng_ada_101_90{n}_", "bo_LATE_102_91{n}_", {}, [("bo", "102"), ("ng_ada", "101")]),
    "Canvas, anonymous": ("anon_aB3x1_90{n}_", "LATE_anon_zZ9x2_91{n}_", {}, [("anon", "aB3x1"), ("anon", "zZ9x2")]),
    "Moodle": (
        "Li Wei_71_assignsubmission_file/",
        "Li Wei_72_assignsubmission_file_/",
        {},
        [("Li Wei", "71"), ("Li Wei", "72")],
    ),
    "Moodle, flat": (
        "Participant_71_assignsubmission_file_",
        "Zoë O'Neil_72_assignsubmission_file_",
        {},
        [("Participant", "71"), ("Zoë O'Neil", "72")],
    ),
    "Blackboard": (
        BLACKBOARD.format("a_ng") + "_",
        BLACKBOARD.format("2023") + "_",
        {BLACKBOARD.format("a_ng") + ".txt": "Name: Ada Ng (a_ng)\r\nAssignment: HW_1 (fall)\r\n"},
        [("2023", "2023"), ("Ada Ng", "a_ng")],
    ),
    "Brightspace": (
        "31-900 - Ada Ng-Li - Sep 24, 2026 110 PM - ",
        "32-900 - Bo Yu - Sep 4, 2026 1205 AM/",
        {"index.html": "<html>"},
        [("Ada Ng-Li", "31"), ("Bo Yu", "32")],
    ),
    "Gradescope": (
        "export/submission_11/",
        "export/submission_12/",
        {"export/submission_metadata.yml": GRADESCOPE},
        [("Ada Ng", "007"), ("Bo, Cy", "8, cy@example.org")],
    ),
    "GitHub Classroom": (
        "hw-3-submissions/hw-3-ada-ng/",
        "hw-3-submissions/hw-3-bo/",
        {},
        [("ada-ng", "ada-ng"), ("bo", "bo")],
    ),
}


@pytest.mark.parametrize("how", ["folder", "zip", "each entry"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_download_gives_each_student_their_name_id_and_files(system, how):
    *starts, others, expected = SYSTEMS[system]
    own = {"ridge.R": READS, "trees.R": FIT, "tools.R": "tool <- 1\n", "data.csv": "x\n"}
    files = {
        start.format(n=n) + name: f"{text}# {start}" for start in starts for n, (name, text) in enumerate(own.items())
    }
    folder = save(files | others)
    paths = {
        "folder": [folder],
        "zip": [Path(shutil.make_archive("all", "zip", folder))],
        "each entry": [*folder.iterdir()],
    }
    with read_roster(paths[how]) as roster:
        assert sorted((author.name, author.id) for author in roster.authors) == expected
        assert ([len(author.files) for author in roster.authors], len(roster.helpers), roster.unread) == ([2, 2], 2, ())
        for script in roster.scripts:
            assert script.path.name in own
            assert script.shown.name.endswith(script.path.name)
            data, access = script.path.with_name("data.csv"), script.grounds.access
            assert data.read_text().endswith(script.path.read_text().splitlines()[-1])
            assert [access.may_read(each.path) for each in roster.scripts].count(True) == 2
            assert access.may_read(data)


def test_one_file_of_a_download_is_still_known_as_its_students():
    save(
        {
            "ada_101_901_hw.R": READS,
            "ada_101_902_data.csv": "",
            "bo_102_903_hw.R": FIT,
            "Cy_7_assignsubmission_file/a/b.R": FIT,
        }
    )
    assert students("class/ada_101_901_hw.R") == {"ada-101": 1}
    assert students("class/Cy_7_assignsubmission_file/a/b.R") == {"Cy-7": 1}
    with read_roster([Path("class/ada_101_901_hw.R")], for_feedback=True) as roster:
        (script,) = roster.scripts
        assert script.path.with_name("data.csv").exists()
        assert not script.grounds.access.may_read(Path("class/bo_102_903_hw.R"))


EARLY, LATE = "HW_ada_attempt_2026-10-14-09-00-00_", "HW_ada_attempt_2026-10-15-08-00-00_"
MORNING, NOON, OCTOBER = (
    f"31-9 - Ada - {day}, 2026 {time} - "
    for day, time in (("Sep 24", "926 AM"), ("Sep 24", "1201 PM"), ("Oct 2", "100 AM"))
)


@pytest.mark.parametrize(
    ("earlier", "counted", "data"),
    [
        ([f"{EARLY}hw.R"], [f"{LATE}hw_v2.R"], f"{EARLY}data.csv"),
        ([f"{EARLY}hw.R"], [f"{LATE}hw.pdf"], None),
        ([f"{MORNING}hw.R", f"{NOON}hw.R"], [f"{OCTOBER}hw.R"], None),
        ([f"{MORNING}hw.R"], [f"{NOON}hw.R"], f"{OCTOBER}data.csv"),
        (["ada_101_999_hw.R"], ["ada_LATE_101_1000_hw-1.R"], "ada_101_1001_data-1.csv"),
        (["ada_101_901_hw-1.R"], ["ada_101_902_hw-2.R"], None),
    ],
)
def test_the_latest_attempt_counts(earlier, counted, data):
    save(dict.fromkeys(earlier + counted, READS) | ({data: ""} if data else {}))
    with read_roster([Path("class")]) as roster:
        (author,) = roster.authors
        assert ([Path(each).name for each in author.files], [Path(each).name for each in author.earlier]) == (
            counted,
            earlier,
        )
        assert not data or roster.scripts[0].path.with_name("data.csv").exists()


def test_a_number_that_the_student_means_is_no_second_attempt():
    save({"ada_101_901_q-1.R": 'read.csv("d-1.csv")', "ada_101_902_q-2.R": FIT, "ada_101_903_d-1.csv": ""})
    with read_roster([Path("class")]) as roster:
        assert sorted(path.name for path in roster.scripts[0].path.parent.iterdir()) == ["d-1.csv", "q-1.R", "q-2.R"]


def test_everyone_is_listed_with_the_reason():
    files = {
        "a_1_901_hw.pdf": "%PDF",
        "b_2_text.html": "<p>",
        "c_3_903_hw.zip": b"PK",
        "d_4_904_hw.zip": zipped({"a.docx": ""}),
    }
    with read_roster([save(files)]) as roster:
        assert [author.id for author in roster.authors] == ["1", "2", "3", "4"]
        assert [(each.code, each.severity) for each in roster.unread] == [
            (code, "error") for code in ("nothing-to-run", "nothing-to-run", "not-run", "nothing-to-run")
        ]
        assert roster.unread[0].message == "This submission holds nothing that we can run, only hw.pdf."


def test_ones_own_project_is_no_class():
    save("main.R papers/breiman.pdf figures/a.pdf old/notes.html")
    with read_roster([Path("class")]) as roster:
        assert (len(roster.authors), roster.scripts[0].grounds.access.fence) == (1, None)


def test_a_student_whom_another_has_sourced_is_still_a_student():
    save({"ada/hw.R": FIT, "bo/hw.R": 'source("../ada/hw.R")', "cy/hw.R": 'source("../ada/hw.R")'}, "folders")
    assert students("folders") == {"ada": 1, "bo": 1, "cy": 1}
    save({"ada.R": FIT, "bo.R": 'source("ada.R")', "cy.R": 'source("mine.R")', "mine.R": "f <- function() 1"}, "flat")
    assert students("flat") == {"ada": 1, "bo": 1, "cy": 1}


def test_a_students_archive_is_unpacked_with_those_inside_it():
    inner = zipped({"code\\q2.R": FIT, "__MACOSX/._q2.R": "\0"})
    save({"ada_1_901_hw.zip": zipped({"hw/q1.R": FIT, "hw/more.zip": inner}), "bo.zip": zipped({"hw.R": FIT})})
    with read_roster([Path("class")]) as roster:
        assert [author.files for author in roster.authors] == [
            ("class/ada_1_901_hw.zip/hw/more.zip/code/q2.R", "class/ada_1_901_hw.zip/hw/q1.R"),
            ("class/bo.zip/hw.R",),
        ]
        staged = [script.path for script in roster.scripts]
        assert all(path.read_text() == FIT for path in staged)
    assert not any(path.exists() for path in staged)


def test_nothing_is_unpacked_outside_its_folder(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    members = {"../../up.R": FIT, f"{tmp_path}/absolute.R": FIT, "C:\\drive.R": FIT, "..\\back.R": FIT, link: "/etc"}
    archive, folder = save({"a.zip": zipped(members)}) / "a.zip", tmp_path / "deep" / "down" / "a"
    archives.unpack(archive, folder, archives.Allowance())
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "a.zip"]
    assert (len(files), all(path.is_relative_to(folder) and not path.is_symlink() for path in files)) == (5, True)


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"hw.R": FIT})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: zipped({"hw.R": FIT, "zeros": bytes(3_000_000)}), "3 MB in all"),
        (lambda: zipped({f"{n}.R": "" for n in range(21)}), "21 files"),
        (lambda: zipped({name: zipped({"hw.R": bytes(900_000)}) for name in ("a.zip", "b.zip", "c.zip")}), "room for"),
        (lambda: nested(4), "inside 3 others"),
        (lambda: zipped({"hw.R": FIT * 99}).replace(b"hw.R", b"hw.X", 1), "damaged"),
    ],
    ids=["size", "count", "size of those inside", "depth", "damage"],
)
def test_an_archive_past_a_limit_costs_only_its_student(monkeypatch, content, cause):
    monkeypatch.setattr(archives.Allowance.__init__, "__defaults__", (2, 20))
    with read_roster([save({"ada_1_901_hw.zip": content(), "bo_2_902_hw.zip": nested(3)})]) as roster:
        (finding,) = roster.unread
        assert (finding.code, cause in finding.message, finding.file in roster.authors[0].files) == (
            "not-run",
            True,
            True,
        )
        assert roster.scripts[-1].shown.name == "hw.R"


def test_a_download_that_is_broken_gets_one_error():
    with pytest.raises(InputError, match=r"all\.zip: The archive cannot be unpacked"):
        students(save({"all.zip": b"PK"}) / "all.zip")


@pytest.mark.parametrize("named", ["class", "class/ada_101_901_hw.R"])
def test_the_teachers_data_in_a_download_lies_beside_each_script(named):
    save({"ada_101_901_hw.R": FIT, "bo_102_902_hw.R": FIT, "auto.csv": "", "data/d.csv": "", "data/make.R": FIT})
    with read_roster([Path(named)], for_feedback=True) as roster:
        script = roster.scripts[0]
        beside = [script.path.parent / name for name in ("auto.csv", "data/d.csv", "data/make.R")]
        assert [path.exists() and script.grounds.access.may_read(path) for path in beside] == [True, True, False]


@pytest.mark.parametrize("named", ["class/cy", "class/cy/q1.R", "class/*"])
def test_a_student_is_the_same_however_they_are_named(named):
    save({**dict.fromkeys(parts("q1.R q2.R own.csv", "cy di").split(), FIT), "points.csv": ""})
    with read_roster(sorted(Path().glob(named)), for_feedback=True) as roster:
        assert (roster.authors[0].label, len(roster.authors[0].files)) == ("cy", 1 if named.endswith(".R") else 2)
        readable = map(roster.scripts[0].grounds.access.may_read, map(Path, ("class/points.csv", "class/di/own.csv")))
        assert list(readable) == [True, False]


def test_a_loose_file_with_a_students_name_is_theirs():
    save({"ann.R": FIT, "ann_lee.R": FIT, "ann_fit.csv": "", "ann_lee_fit.csv": "", "annual.csv": ""})
    with read_roster([Path("class")], for_feedback=True) as roster:
        files = sorted(Path("class").glob("*.csv"))
        assert [[path.stem for path in files if each.grounds.access.may_read(path)] for each in roster.scripts] == [
            ["ann_fit", "annual"],
            ["ann_lee_fit", "annual"],
        ]


def test_a_student_whom_only_gradescopes_index_lists_is_not_lost():
    assert students(save({"submission_11/hw.R": FIT, "submission_metadata.yml": GRADESCOPE})) == {
        "Ada Ng-007": 1,
        "Bo, Cy-8, cy@example.org": 0,
    }


@pytest.mark.parametrize("script", ["hw.R", "stat574/hw.R"])
def test_a_script_in_the_teachers_home_gets_none_of_it(tmp_path, monkeypatch, script):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    save("hw.R stat574/hw.R stat575/hw.R mail/inbox.csv .ssh/key", "home")
    os.mkfifo(home / "stat574" / "pipe")  # reading it would never end
    with read_roster([home / script], for_feedback=True) as roster:
        assert not any(
            roster.scripts[0].grounds.access.may_read(home / name) for name in ("mail/inbox.csv", ".ssh/key")
        )
