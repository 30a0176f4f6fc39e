"""Reading scripts as people save them. No R is needed."""

import pytest

from eslparity.check.document import LARGEST_SCRIPT, find_scripts, read_document
from eslparity.errors import InputError

CODE = ["fit <- lm(dist ~ speed, cars)", "summary(fit)"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("utf-8", "régression 线性回归 \u2028"),
        ("utf-8-sig", "régression"),
        ("utf-16", "régression"),
        ("utf-16-le", "plain"),
        ("latin-1", "modèle linéaire à vérifier, ç"),
        ("latin-1", "é"),
        ("cp1252", "it\u2019s \u201cdone\u201d"),
        ("gbk", "线性回归模型"),
    ],
)
def test_code_and_lines_survive_the_encoding(tmp_path, encoding, comment, newline):
    path = tmp_path / "script.R"
    path.write_bytes(newline.join([CODE[0], f"# {comment}", CODE[1]]).encode(encoding))
    lines = read_document(path).lines
    assert lines[::2] == CODE
    assert lines[1] == f"# {comment}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\3\4" + bytes(range(256)), "not plain text"),
        (b"{\\rtf1 x}", "not plain text"),
        (b"#" * (LARGEST_SCRIPT + 1), "larger"),
    ],
    ids=["zip", "rtf", "huge"],
)
def test_what_is_no_script_is_refused(tmp_path, content, cause):
    (tmp_path / "script.R").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_document(tmp_path / "script.R")


def test_folders_are_searched_once_and_without_their_clutter(tmp_path):
    wanted = ["a.r", "b/HW 1.RMD", "b/c.qmd"]
    for name in [*wanted, "._a.R", "__MACOSX/a.R", "renv/activate.R", ".git/a.R", "a.Rout", "d.R/notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_scripts([tmp_path, tmp_path / "b" / ".." / "a.r"]) == [tmp_path / name for name in wanted]
