"""Each way of saving one table gives that table, or a message that names the cause."""

import datetime

import numpy as np
import openpyxl
import pytest

from eslparity import InputError
from eslparity.compare.job import prepare
from eslparity.tables import grids

HEADER = ["y", "x", "g"]
ROWS = [[1234.5, 2, "né"], [-3.25, 7, "b"], [0.5, 4, "né"], [8.0, 1, "b"], [2.75, 5, "b"]]


def text(separator=",", number=str, header=HEADER, rows=ROWS, end="\n"):
    cells = [[number(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in [header, *rows]]
    return "".join(separator.join(row) + end for row in cells)


def comma(number):
    return str(number).replace(".", ",")


def named(names):
    return [[name, *row] for name, row in zip(names, ROWS, strict=True)]


def with_cell(column, *values):
    rows = [list(row) for row in ROWS]
    for row, value in zip(rows[1:], values, strict=False):
        row[HEADER.index(column)] = value
    return text(rows=rows)


def with_x(*values):
    return text(rows=[[y, value, g] for (y, _, g), value in zip(ROWS, values, strict=True)])


@pytest.fixture
def read(tmp_path):
    def reading(content, formula="y ~ .", name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return prepare(path, formula, "lm", **options)

    return reading


@pytest.fixture
def read_book(tmp_path):
    def reading(sheets, merged=(), **options):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(tmp_path / "DATA.XLSX")
        return prepare(tmp_path / "DATA.XLSX", "y ~ .", "lm", **options)

    return reading


def table_of(job):
    data = job.by_formula.inputs["data"]
    return list(data.columns), data.to_numpy().tolist()


SAME = {
    "plain": text(),
    "tabs": text("\t"),
    "bars": text("|"),
    "padded": text(" , ", end="  \r\n"),
    "old Mac": text(end="\r"),
    "BOM": text().encode("utf-8-sig"),
    "UTF-16": text("\t").encode("utf-16"),
    "Windows-1252": text().encode("cp1252"),
    "decomposed accents": text().replace("é", "e\N{COMBINING ACUTE ACCENT}"),
    "typographic minus": text("\t").replace("-", "\N{MINUS SIGN}"),
    "full-width digits": text().replace("3.25", "".join(chr(ord(char) + 0xFEE0) for char in "3.25")),
    "capitals": text(header=["Y", "x", "g"]),
    "decimal commas": text(";", comma),
    "quoted decimal commas": text(",", lambda number: f'"{comma(number)}"'),
    "thousands commas": text(",", lambda number: f'"{number:,}"'),
    "thousands points": text(";", comma).replace("1234", "1.234"),
    "thousands spaces": text(";", comma).replace("1234", "1\N{NO-BREAK SPACE}234"),
    "thousands apostrophes": text(";").replace("1234", "1'234"),
    "sep line": "sep=;\n" + text(";", comma),
    "write.csv": text(header=['""', *HEADER], rows=named(f'"{n}"' for n in (3, 1, 8, 9, 4))),
    "write.csv2": text(";", comma, ['""', *HEADER], named("12345")),
    "write.table": text(" ", rows=named(f'"car {n}"' for n in "abcde")),
    "write.table with commas": text(rows=named("12345")),
    "pandas twice over": text(header=["Unnamed: 0", *HEADER], rows=named("01234")),
    "titles": "Results, 2024; final\n\ny\nExported,today\n" + text(),
    "group names above": "y,inputs,\n" + text(),
    "footer": text() + "\nSource: a survey,,\nn = 5\n",
    "total": text() + "1242.5,19,Total\n",
    "total in German": text() + "1242.5,19,Summe\n",
    "subtotals": text(rows=[*ROWS[:2], [1231.25, 9, "Subtotal"], *ROWS[2:], [11.25, 10, "Subtotal"]])
    + "1242.5,19,Grand total\n",
    "empty rows": text(end="\n,,\n \n"),
    "empty columns": text(",,", end=",\n"),
    "empty first column": "".join(f",{line}\n" for line in text().splitlines()),
}


@pytest.mark.parametrize("name", SAME)
def test_gives_the_same_table(read, name):
    assert table_of(read(SAME[name])) == (HEADER, ROWS)


REFUSED = {
    "a word among numbers": (with_cell("x", "seven"), "'x' has 'seven' in line 3, which is not a plain number"),
    "a spreadsheet error": (with_cell("y", "#DIV/0!"), "'#DIV/0!' in line 3"),
    "units": (with_x("2 kg", "7 kg", "4 kg", "1 kg", "5 kg"), "'2 kg' in line 2"),
    "per cent": (with_x("2%", "7%", "4%", "1%", "5%"), "'2%' in line 2"),
    "accounts": (with_x("(2)", "(7)", "4-", "1", "(5)"), r"'\(2\)' in line 2, a number in brackets"),
    "currency": (with_x("$2", "$7.50", "-$4", "$1", "$5"), r"'\$2' in line 2"),
    "long units": (with_x(*(f"{n}.5 kilometres an hour" for n in range(5))), "in line 2"),
    "a row of units": (text(rows=[["kg", "m", ""], *ROWS]), "'kg' in line 2"),
    "dates": (with_x(*(f"0{n}/02/2024" for n in range(1, 6))), "a date or time"),
    "months": (with_x(*(f"Jan-2{n}" for n in range(5))), "a date or time"),
    "1,234": ('y,x\n1,"1,234"\n2,987\n', "may be 1234 or 1.234. Pass --decimal"),
    "mostly words": (with_x("unknown", 7, "unknown", 1, "unknown"), "'unknown' in line 2"),
    "1.234 between semicolons": ("y;x\n1.234;1\n987;2\n", "may be 1.234 or 1234"),
    "both marks": (with_cell("y", '"3,25"'), "'3,25' in line 3, which is not a plain number with a decimal point"),
    "unquoted decimal commas": ("y,x\n1,5,2\n3,25,7\n7,1,3\n", "Line 2 has 3 cells, but the header in line 1 has 2"),
    "a short line": (text(rows=[ROWS[0], [1.0, "b"], *ROWS[1:]]), "Line 3 has 2 cells"),
    "an open quote": (with_cell("g", '"b'), "Line 3 cannot be read"),
    "a word among truths": (with_x("TRUE", "FALSE", "maybe", "TRUE", "TRUE"), "'maybe' in line 4"),
    "a name twice": (text(header=["y", "x", "x"]), "the name 'x' more than once"),
    "no name": (text(header=["y", "", "g"]), "A column with no name has '2' in line 2"),
    "no header": ("1,2\n3,4\n", "Add a row of column names"),
    "two tables": (text() + "\n" + text(), "header is repeated in line 8"),
    "a mean": (text() + "248.5,3.8,Mean\n", "'Mean' in line 7, which looks like a summary"),
    "a total that is off": (text() + "1243,19,Total\n", "looks like a summary"),
    "an empty column": (with_x(*[""] * 5), "'x' has no values"),
    "only a header": ("y,x\n", "no rows"),
    "nothing": ("", "is empty"),
    "not text": (b"\x1f\x8b\x08\x00\x81\x8d" * 9, "is not text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_is_refused_with_the_cause(read, name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("gap", ["", "NA", "?", "n/a", "NaN", "#N/A", "."])
def test_missing_cells_are_dropped_and_counted(read, gap):
    reading = read(with_cell("x", gap)).reading
    assert (reading.rows, reading.rows_used, reading.rows_dropped) == (5, 4, 1)
    assert reading.factors == {"g": ["b", "né"]}
    assert "Dropped for a missing value: line 3." in reading.notes


def test_all_that_is_left_out_is_reported(read):
    assert read("Title\n" + SAME["write.csv2"] + ";1242,5;19;Total\nSource: us\n").reading.notes == [
        "Left out line 1, above the header.",
        "Left out line 9, below the table.",
        "Left out the totals in line 8.",
        "Took the first column as row names.",
        "Read decimal commas in y.",
    ]


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "-", "None", "some", "-"],
        ["poor", "average", "good", "good", "average"],
        ["total", "partial", "total", "partial", "total"],
        ["1st", "2nd", "3rd", "1st", "3rd"],
        ["18-24", "25-34", "65+", "18-24", "25-34"],
        ["F", "M", "F", "F", "F"],
        ["<1l", "1-2l", ">2l", "<1l", ">2l"],
        ["<1l", "1l", "2l", "3l", "4l"],
        ["#1", "#2", "#3", "# 4", "no #5"],
        ["Lab-1", "Lab-2", "Lab-3", "Market 4", "1 to 2"],
        ["A", "A+", "A-", "B", "B"],
    ],
)
def test_labels_that_only_look_suspect(read, labels):
    job = read(with_x(*labels), "y ~ x")
    assert (job.reading.rows_used, set(job.reading.factors["x"]), job.warnings) == (5, set(labels), ())


@pytest.mark.parametrize(
    ("labels", "warning"),
    [
        (["a", "", "a", "b", ""], "has '' in line 3. As in R, blank text is a level"),
        (["yes", "Yes", "no", "no", "yes"], "'Yes' in line 3, and elsewhere 'yes'"),
        (["a", "b", "\N{FULLWIDTH LATIN SMALL LETTER A}", "a", "b"], "and elsewhere 'a'"),
        (["a b", "c", "a  b", "c", "c"], "and elsewhere 'a b'"),
        ([">50K", "<=50K", ">50K.", "<=50K", ">50K"], "'>50K.' in line 4, and elsewhere '>50K'"),
        (["10mg", "20mg", "10mg", "20mg", "10mg"], "each of its 2 values is a level"),
    ],
)
def test_doubtful_labels_are_read_as_in_r_with_a_warning(read, labels, warning):
    job = read(with_x(*labels), "y ~ x")
    assert (job.reading.rows_used, set(job.reading.factors["x"])) == (5, set(labels))
    assert [warning in each for each in job.warnings] == [True]


@pytest.mark.parametrize(
    "content", ["y,count\n1,1\n1,2\n2,3\n4,6\n8,12\n", text(rows=ROWS[:4]) + "1239.75,14,Yhteensä\n"]
)
def test_a_sum_that_is_not_labelled_as_a_total_is_kept(read, content):
    job = read(content)
    assert job.reading.rows_used == 5
    assert ["line 6 are the sums of those above" in each for each in job.warnings] == [True]


def test_an_identifier_is_named(read):
    content = text(header=["y", "row", "patient id"], rows=[[n * n % 7, n + 1, f"P{n}"] for n in range(30)])
    with pytest.raises(InputError, match=r"'patient id' looks like an identifier: .* Add - `patient id` to"):
        read(content)
    assert ["'row' counts the rows" in each for each in read(content, "y ~ . - `patient id`").warnings] == [True]
    assert len(read(content, "y ~ factor(`patient id`)").reading.factors["factor(`patient id`)"]) == 30


def test_a_label_that_equals_a_name_does_not_make_its_row_the_header(read):
    assert read(",y,g\nr1,1,y\nr2,2,n\nr3,4,y\n").reading.rows_used == 3


def test_a_wrapped_header_can_be_named(read):
    assert read(text(header=["y", '"body\nmass"', "g"]), "y ~ `body mass`").reading.rows_used == 5


def test_true_and_false_are_logical(read):
    job = read(with_x("TRUE", "false", "True", "NA", "FALSE"), "y ~ x")
    np.testing.assert_array_equal(job.by_arrays.inputs["x"].ravel(), [1, 0, 1, 0])


@pytest.mark.parametrize("formula", ["y ~ g", "y ~ . - x", "y ~ factor(x)"])
def test_a_flaw_matters_only_in_a_column_of_numbers_that_is_used(read, formula):
    assert read(with_cell("x", "seven"), formula).reading.rows_used == 5


@pytest.mark.parametrize(("mark", "value"), [(".", 1.234), (",", 1234)])
def test_the_decimal_mark_can_be_given(read, mark, value):
    assert table_of(read("y;x\n1.234;1\n987;2\n", decimal=mark))[1][0] == [value, 1]


def test_other_columns_show_the_decimal_mark(read):
    assert table_of(read("y;x\n1.234;1,5\n987;2\n"))[1][0] == [1234, 1.5]


@pytest.mark.parametrize(("formula", "nearest"), [("y ~ wieght", "weight"), ("y ~ Y", "y"), ("y ~ a.b", "`a b`")])
def test_a_misspelt_column_gets_the_nearest_name(read, formula, nearest):
    with pytest.raises(InputError, match=f"Did you mean {nearest}\\?"):
        read(text(header=["y", "weight", "a b"]), formula)


def test_a_name_in_another_case_is_taken_only_if_one_column_can_be_meant(read):
    assert "Took 'X' as 'x', which R would not." in read(text(header=["y", "X", "g"]), "y ~ x").reading.notes
    with pytest.raises(InputError, match="no column 'age'"):
        read(text(header=["y", "Age", "AGE"]), "y ~ age")


def test_a_constant_is_no_column_in_another_case(read):
    job = read(text(header=["y", "x", "t"]), "y ~ poly(x, 2, raw = T) + .")
    assert list(job.reading.factors) == ["t"]


def test_limits(read, monkeypatch):
    monkeypatch.setattr(grids, "MOST_CELLS", 5)
    with pytest.raises(InputError, match="over 5 cells"):
        read(text())


def test_a_workbook_with_a_title_a_margin_and_other_sheets(read_book):
    rows = [[None, "A title"], [], *([None, *row] for row in [HEADER, *ROWS]), [None, 1242.5, 19, "Total"]]
    assert table_of(read_book({"Notes": [["About"], ["this", "file"]], "Data": rows}, ["B1:D1"])) == (HEADER, ROWS)


def test_a_label_merged_down_a_column_stands_for_each_row(read_book):
    assert table_of(read_book({"Data": [HEADER, *ROWS]}, ["C5:C6"])) == (HEADER, ROWS)


def test_numbers_stored_as_text(read_book):
    rows = [[str(y) if x > 2 else y, x, g] for y, x, g in ROWS]
    assert table_of(read_book({"Data": [HEADER, *rows]})) == (HEADER, ROWS)


def test_two_sheets_that_fit_need_a_choice(read_book):
    sheets = {"2023": [HEADER, *ROWS[:4]], "2024": [HEADER, *ROWS]}
    with pytest.raises(InputError, match=r"any of the sheets '2023', '2024'. Pass --sheet"):
        read_book(sheets)
    with pytest.raises(InputError, match="has no sheet '2025'"):
        read_book(sheets, sheet="2025")
    assert table_of(read_book(sheets, sheet="2024")) == (HEADER, ROWS)


def test_dates_in_a_workbook_are_not_taken_for_categories(read_book):
    with pytest.raises(InputError, match="'2024-01-02' in row 2, a date"):
        read_book({"Data": [HEADER, *([y, datetime.date(2024, 1, x), g] for y, x, g in ROWS)]})


def test_a_file_that_is_no_workbook(read):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(text(), name="data.xlsx")


@pytest.mark.parametrize("writer", ["write.csv", "write.csv2", "write.table"])
def test_files_that_r_writes(run_r, tmp_path, writer):
    path = tmp_path / "air.txt"
    expected = run_r("d <- airquality[40:5, ]; get(writer)(d, path); na.omit(d)", writer=writer, path=str(path))
    job = prepare(path, "Ozone ~ .", "lm")
    np.testing.assert_array_equal(job.by_arrays.inputs["x"], expected.iloc[:, 1:])


@pytest.mark.parametrize("call", ["write.csv(d, path)", "write.table(d, path)", 'write.table(d, path, sep = ",")'])
@pytest.mark.parametrize("odd", ['5"', 'say "hi", twice', '"a" b', '", ', "a#b", "it's", "back\\slash"])
def test_text_that_r_writes(run_r, tmp_path, call, odd):
    labels = np.array(["plain", odd, "", "plain", odd], dtype=object)
    run_r(f"d <- data.frame(g, y = c(1, 5, 2, 3, 9)); {call}", g=labels, path=str(path := tmp_path / "d.txt"))
    assert prepare(path, "y ~ g", "lm").by_formula.inputs["data"]["g"].tolist() == [each.strip() for each in labels]


def test_a_backslash_before_the_closing_quote_is_data(read):
    assert read('y,g\n1,"C:\\"\n2,"D:\\"\n4,"D:\\"\n').reading.factors == {"g": ["C:\\", "D:\\"]}
