"""The one reader of users' files."""

import contextlib
import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.study.settings import StudySettings
from promptdial.tables import read_table
from promptdial.tables.writing import write_table
from promptdial.tables.yaml_files import read_settings

HEADER = ["person", "prompt", "answer"]
ROWS = [["007", 'Café, "please";\nthen [TEXT]', "NA"], ["008", "it’s 1,5 \\n {x}", "no"], ["009", "plain", "1"]]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def delimited(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


PLAIN = delimited([HEADER, *ROWS])
FORMS = {
    "crlf": PLAIN.encode(),
    "old mac": PLAIN.replace("\r\n", "\n").replace("\n", "\r").encode(),
    **{name: PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    **{repr(mark): delimited([HEADER, *ROWS], delimiter=mark).encode() for mark in ";\t|"},
    "sep line": ("sep=;\r\n" + delimited([HEADER, *ROWS], delimiter=";")).encode(),
    "all quoted": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL).encode(),
    "title and totals": delimited(
        [["Wave 2"], [], HEADER, ROWS[0], ["", "", ""], *ROWS[1:], ["Total", "", "3"]]
    ).encode(),
    "untidy header": delimited([[" Person ", "PROMPT", "Answer ", ""], *([*row, ""] for row in ROWS)]).encode(),
    "doubled column": delimited([[*row, row[0]] for row in [HEADER, *ROWS]]).encode(),
    "xlsx": workbook([["Read me first"]], [["Wave 2"], [], HEADER, *ROWS]),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "wrapped json": json.dumps({"count": 3, "rows": FRAME.to_dict("records")}).encode(),
    **{f"json {shape}": FRAME.to_json(orient=shape).encode() for shape in ("records", "split", "columns")},
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table.txt"


@pytest.mark.parametrize("form", FORMS)
def test_a_table_saved_another_way_reads_the_same(path, form):
    path.write_bytes(FORMS[form])
    table = read_table(path, HEADER)
    assert [list(row) for row in zip(*(table.cells(table.need(name)) for name in HEADER))] == ROWS


def test_decimal_commas_and_missing_marks(path):
    path.write_text("id;score\na;0,5\nb;75 %\nc;n/a\nd;−1e-2\n")
    assert read_table(path).numbers("score") == pytest.approx([0.5, 75, float("nan"), -0.01], nan_ok=True)
    path.write_text("id;n\na;1,200\nb;1.200\nc;1 200\nd;１２\n")
    assert read_table(path).numbers("n", whole=True) == [1200, 1200, 1200, 12]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b'id,prompt\na,fine\nb,"never closed\nc,x\n', "row 3: a double quote"),
        (b"id,prompt\na,fine\nc,fine\nb,one, two\n", "row 4 has 3 cells"),
        (b'{"id": "a"}\n{"id": \n', "is not valid JSON"),
        (b'{"id": "a", "id": "b"}', "given twice"),
        (b"[" * 100_000, "nests over"),
        (FORMS["xlsx"][:900], "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "Save it as xlsx"),
        (",".join(map(str, range(limits.COLUMNS + 1))).encode(), "over 5,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_by_file_and_row(path, content, words):
    path.write_bytes(content)
    with pytest.raises(PromptDialError, match=f"{path.name}.*{words}"):
        read_table(path, ["id", "prompt"])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(PromptDialError, match="over the limit of 512 MB"):
        read_table(tmp_path / "huge.csv")


CELLS = st.text(st.sampled_from("ab ,;\t\n\"'=+-@1é我|#{[\\"), max_size=12)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from([".csv", ".xlsx"]))
def test_written_text_is_no_formula_and_reads_back_unchanged(path, cells, ending):
    rows = [[f"p{number}", *row] for number, row in enumerate(cells)]
    written = write_table(path.with_suffix(ending), HEADER, rows, for_excel=True)
    assert read_table(written, HEADER).rows == rows
    if ending == ".xlsx":
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(written).active for cell in row)
    else:
        with written.open(newline="", encoding="utf-8") as file:
            assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


@given(st.sampled_from(list(FORMS.values())), st.integers(0, 200), st.integers(0, 40), st.binary(max_size=6))
def test_a_damaged_file_gives_a_rectangle_or_a_clear_error(path, content, start, length, filler):
    path.write_bytes(content[:start] + filler + content[start + length :])
    with contextlib.suppress(PromptDialError):
        table = read_table(path, HEADER)
        assert all(len(row) == len(table.columns) for row in table.rows)


def test_yaml_labels_stay_text(path):
    path.write_text("tasks:\n  - {name: 007, ask: x, labels: [no, yes, 1.10, on]}\nmargin: 2.5\n")
    settings = read_settings(path, StudySettings)
    assert (settings.tasks[0].name, settings.tasks[0].labels, settings.margin) == (
        "007",
        ["no", "yes", "1.10", "on"],
        2.5,
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed: 1\nseed: 2\n", "line 2: the key 'seed' is given twice"),
        ("seed: 1\nmodels:\n  a:\n    locl: x\n", "line 4.*Did you mean 'local'"),
        ("tasks:\n\t- a\n", "line 2 is not valid YAML"),
        ("a: &a [*a]\n", "nests too deeply"),
        ("", "should hold keys"),
    ],
)
def test_a_bad_study_file_is_refused_by_line(path, text, words):
    path.write_text(text)
    with pytest.raises(PromptDialError, match=words):
        read_settings(path, StudySettings)
