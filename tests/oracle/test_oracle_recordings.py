"""The stored format, and when a recording is stale."""

import datetime
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from eslparity.errors import InputError, RCodeError, RecordingError
from eslparity.oracle import recording
from eslparity.oracle.asking import Oracle, SharedR
from eslparity.oracle.likeness import same_input
from eslparity.r.values import to_r
from eslparity.testing import assert_parity

FORMAT_1 = Path(__file__).with_name("format_1.json")
"""Written by release 0.1 with R. Never record it again: it stands for the files that users have."""

X = np.array([1.0, 2.5, np.nan, np.inf])
FRAME = pd.DataFrame({"y": [1.0, 2, 4], "g": pd.Categorical(["é", "b", None], ["é", "b"]), "on": [True, False, True]})
KINDS = "list(x = x * 2, named = c(a = 1L), m = matrix(1:4, 2), d = d, none = NULL, items = list(TRUE, 'é'))"


def oracle(folder, mode="replay", r=None):
    return Oracle(folder / "test_a.py", "test_b", mode, r or SharedR())


@pytest.fixture
def stored(tmp_path):
    path = recording.path_of(tmp_path / "test_a.py", "test_b")
    path.parent.mkdir(parents=True)
    shutil.copy(FORMAT_1, path)
    return path


@pytest.fixture(scope="module")
def r(r_session):
    shared = SharedR()
    yield shared
    shared.close()


def test_format_1_opens(stored, tmp_path):
    value = oracle(tmp_path).ask(KINDS, {"x": X, "d": FRAME})
    np.testing.assert_array_equal(value["x"], [2, 5, np.nan, np.inf])
    np.testing.assert_array_equal(value["m"], [[1, 3], [2, 4]])
    pd.testing.assert_frame_equal(value["d"], FRAME)
    assert (value["named"].to_dict(), value["none"], value["items"]) == ({"a": 1}, None, [True, "é"])
    with pytest.raises(RCodeError, match="on purpose"):
        oracle(tmp_path).ask("stop('on purpose')", {})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "from a later eslparity"),
        (lambda text: text[:200], "is damaged"),
        (lambda text: text.replace('"inputs"', '"in"'), "is damaged"),
        (lambda text: "[]", "is damaged"),
    ],
)
def test_an_unreadable_file_is_named(stored, tmp_path, damage, message):
    stored.write_text(damage(stored.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(RecordingError, match=message):
        oracle(tmp_path).ask(KINDS, {"x": X, "d": FRAME})


def test_no_last_bit_makes_an_input_stale():
    """Round numbers sit on the edges at which a rounded digest would flip."""
    random = np.random.default_rng(0)
    x = np.concatenate([random.normal(size=20_000), np.arange(1, 4097) / 1024, 10.0 ** np.arange(-30, 30)])
    for direction in (-np.inf, np.inf):
        assert same_input(to_r(np.nextafter(x, direction)), to_r(x))
    design, coef = random.normal(size=(5000, 20)), random.normal(size=20)
    assert same_input(to_r(design @ coef), to_r(design[:, ::-1].copy() @ coef[::-1].copy()))


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ([1.0, 2 + 1e-11], [1.0, 2.0]),
        ([1e12, 1e12, 2e-3], [1e12, 1e12, 1e-3]),
        ([1.0, 1, 2e-20], [1.0, 1, 1e-20]),
        (1e15 + 1, 1e15),
        (1e-300, 0.0),
        (np.nan, 1.0),
        (1e308, np.inf),
        ([2.0, 1.0], [1.0, 2.0]),
        ([1, 2], [1.0, 2.0]),
        (np.ones((2, 3)), np.ones((3, 2))),
        (np.array([[1e9, 1 + 1e-9]]), np.array([[1e9, 1.0]])),
        (FRAME.rename(columns={"y": "z"}), FRAME),
        (FRAME.assign(g=FRAME["g"].cat.reorder_categories(["b", "é"])), FRAME),
        ("a", "A"),
    ],
)
def test_a_real_change_does(new, old):
    assert same_input(to_r(old), to_r(old))
    assert not same_input(to_r(new), to_r(old))


def test_staleness_names_what_changed(stored, tmp_path):
    with pytest.raises(RecordingError, match="stale: x changed"):
        oracle(tmp_path).ask(KINDS, {"x": X + 1, "d": FRAME})
    with pytest.raises(RecordingError, match="stale: it has no answer to the code '1 \\+ 1'"):
        oracle(tmp_path).ask("1 + 1", {})


def test_tests_with_like_names_get_their_own_files():
    names = ["test_a[x y]", "test_a[x/y]", "test_A[x y]", "A::test_a", "test_a[" + "x" * 400 + "]", "test_a[../..]"]
    paths = [recording.path_of(Path("t/test_m.py"), name) for name in names]
    assert len({path.name.lower() for path in paths}) == len(names)
    assert {path.parent for path in paths} == {Path("t/r_recordings/test_m")}


def test_an_input_too_large_to_record_is_refused(tmp_path):
    with pytest.raises(InputError, match="x has over 1,000,000 numbers"):
        oracle(tmp_path).ask("1", {"x": np.zeros(1_000_001)})


def test_live_r_agrees_with_the_fixture_until_it_is_altered(stored, tmp_path, r):
    assert oracle(tmp_path, "live", r).ask(KINDS, {"x": X, "d": FRAME})["x"][1] == 5
    stored.write_text(stored.read_text(encoding="utf-8").replace("5.0, null", "5.001, null"), encoding="utf-8")
    with pytest.raises(RecordingError, match=r"no longer the recorded one: value\['x'\]\[1\] is 5.0, expected 5.001"):
        oracle(tmp_path, "live", r).ask(KINDS, {"x": X, "d": FRAME})


def test_a_call_leaves_no_trace(tmp_path, r):
    ask = oracle(tmp_path, "record", r).ask
    probe = "list(exists('kept'), 'package:MASS' %in% search(), getOption('contrasts')[[1]], RNGkind(), runif(1))"
    before = str(ask(probe, {}))
    ask("kept <<- 1; library(MASS); options(contrasts = c('contr.sum', 'contr.poly')); RNGkind('Super'); 1", {})
    assert str(ask(probe, {})) == before


def test_text_stays_text_and_close_inputs_keep_their_answers(tmp_path, r):
    recorder, text = oracle(tmp_path, "record", r), '\'); stop("run") #'
    for value in (text, 0.1 + 0.2, 0.3):
        recorder.ask("x", {"x": value})
    recorder.save()
    assert [oracle(tmp_path).ask("x", {"x": value}) for value in (0.3, 0.1 + 0.2, text)] == [0.3, 0.1 + 0.2, text]


def recorded_and_replayed(folder, r, code, **variables):
    recorder = oracle(folder, "record", r)
    recorder.ask(code, variables)
    recorder.save()
    return oracle(folder).ask(code, variables)


def test_a_polars_frame_is_a_data_frame(tmp_path, r):
    frame = pl.DataFrame(
        {"n": [1, None], "g": ["b", "a"], "on": [datetime.date(2024, 3, 1), None], "m": [[1, 2], [3, 4]]},
        {"n": pl.Int64, "g": pl.Enum(["b", "a"]), "on": pl.Date, "m": pl.Array(pl.Float64, 2)},
    )
    code = "list(names(d), is.na(d$n), levels(d$g), format(d$on + 1), d$m[2, 1])"
    expected = [["n", "g", "on", "m"], [False, True], ["b", "a"], ["2024-03-02", None], 3.0]
    assert_parity(recorded_and_replayed(tmp_path, r, code, d=frame), expected)


def test_times_keep_their_meaning(tmp_path, r):
    noon = pd.Series(pd.to_datetime(["2024-03-01 12:00:00.25", None]))
    frame = pd.DataFrame({"naive": noon, "zoned": noon.dt.tz_localize("Asia/Tokyo"), "span": noon - noon.dt.floor("D")})
    code = "list(d, format(d$zoned[1], '%H %Z'), day + 1, day - as.Date('2024-02-01'), as.POSIXlt(d$naive[1]))"
    back, *rest = recorded_and_replayed(tmp_path, r, code, d=frame, day=datetime.date(2024, 2, 28))
    pd.testing.assert_frame_equal(back, frame)
    assert rest == ["12 JST", datetime.date(2024, 2, 29), datetime.timedelta(27), noon[0]]


def test_matrix_columns_are_spread_out_as_r_prints_them(tmp_path, r):
    code = "d <- data.frame(g = 1:2); d$m <- cbind(lo = 1:2, hi = 3:4); d$u <- diag(2); d$z <- scale(1:2, 1, FALSE); d"
    expected = {"g": [1, 2], "m.lo": [1, 2], "m.hi": [3, 4], "u.1": [1, 0], "u.2": [0, 1], "z": [0, 1]}
    assert recorded_and_replayed(tmp_path, r, code).to_dict("list") == expected


def test_sparse_matrices_and_the_version_of_their_package(tmp_path, r):
    code = "Matrix::Matrix(2 * x, sparse = TRUE, dimnames = list(c('(Intercept)', 'a'), 's0'))"
    coef = recorded_and_replayed(tmp_path, r, code, x=sparse.csr_array([[1.5], [0]]))
    assert coef.to_dict() == {"s0": {"(Intercept)": 3, "a": 0}}
    path = recording.path_of(tmp_path / "test_a.py", "test_b")
    document = json.loads(path.read_text(encoding="utf-8"))
    assert document["versions"]["Matrix"][0].isdigit()
    document["versions"]["Matrix"], document["calls"]["1"]["value"]["double"][0] = "0.9", 4.0
    path.write_text(json.dumps(document), encoding="utf-8")
    with pytest.raises(RecordingError, match=r"Matrix was 0\.9 and is \d"):
        oracle(tmp_path, "live", r).ask(code, {"x": np.array([[1.5], [0]])})


@pytest.mark.parametrize("edited", ["helper.R", "data/factor.csv"])
def test_a_file_that_the_code_reads_is_watched(tmp_path, r, edited):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/factor.csv").write_text("by\n3\n")
    (tmp_path / "helper.R").write_text("library(boot)\nby <- read.csv(file.path('data', 'factor.csv'))$by\n")
    code = "source('helper.R'); plot(1); writeLines('a', made <- tempfile()); readLines(made); 2 * by"
    assert recorded_and_replayed(tmp_path, r, code) == 6
    stored = oracle(tmp_path).recorded
    assert (list(stored.calls[0].files), "boot" in stored.versions) == (["data/factor.csv", "helper.R"], True)
    assert not (tmp_path / "Rplots.pdf").exists()
    path = tmp_path / edited
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert oracle(tmp_path).ask(code, {}) == 6
    path.write_bytes(path.read_bytes() + b"4\n")
    with pytest.raises(RecordingError, match=f"stale: {edited} changed"):
        oracle(tmp_path).ask(code, {})
