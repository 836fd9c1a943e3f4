"""Merged cells, totals and whatever else stands in a sheet besides its table."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import save_book, save_csv

from promptdial.core.errors import PromptDialError
from promptdial.tables import read_table
from promptdial.tables.layout import lay_out

EXPECTED = {"person", "id", "task", "score"}
LONG = "person,task,score\na,t,0.25\nb,t,0.5\nc,t,0.9\n"
WIDE = "person,t1,t2\na,0.25,1\nb,0.5,0\nc,0.9,1\n"


def laid_out(text):
    return lay_out("file", [line.split(",") for line in text.splitlines()], EXPECTED)


@pytest.mark.parametrize(
    "text",
    [
        "english,id\naverage,1\ngood,2\naverage,3\ngood,4\naverage,5",
        "english,id\ngood,1\npoor,2\naverage,3",
        "english,id\ngood,1\naverage,2\npoor,3",
        "english,id\ngood,1\ngood,2\n\naverage,3\naverage,4",
        "word,answer\nmedian,4\nmean,2\nmode,1\ntotal,9",
        "word,answer\nkind,nice\nmean,\nsad,blue",
        "person,age\na,31\nb,25\nc,40\nSum,62",
        "person,language,age\na,L1,31\nSum,,62\nb,L2,25",
        WIDE + "Sum,0.95,1",
        "person,score\na,1\nb,0\nc,1\nMean,1",
        "person,score\na,1\nb,1\nMean,1",
        LONG + "Total,t,0.4",
        LONG + ",,0.3",
        "language,id\nL1,0\nL2,1\nL1,2\nL2,3\n,4",
    ],
)
def test_data_that_starts_like_totals_is_kept(text):
    table = laid_out(text)
    assert [",".join(cells) for cells in table.rows] == text.split()[1:]
    assert not table.omissions


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (LONG + "Total,,1.65", "row 5"),
        (LONG + "Average,,0.1", "row 5"),
        (LONG + ",,1.65", "row 5"),
        (WIDE + "Mean,0.55,0.67", "row 5"),
        (WIDE + "Gesamt,1.65,2", "row 5"),
        (WIDE + "Total,3,3", "row 5"),
        (WIDE + "Total,2.1,2", "row 5"),
        (WIDE + "\nAverage,0.3,0.2", "row 6"),
        (WIDE + "Total,=SUM(B2:B4),=SUM(C2:C4)", "row 5"),
        (WIDE + "Sum,1.65,2\nMean,0.55,0.667", "2 rows (5 and 6)"),
        ("person,t\nAll,0.55\na,0.25\nb,0.5\nc,0.9", "row 2"),
        ("person,t\na,1\nb,2\nSum,3\nc,4\nd,5\nSum,9", "2 rows (4 and 7)"),
        ("Wave 2\n\n" + LONG, "row 1"),
        (LONG + "\nCollected in May", "row 6"),
        (LONG + "# more to come", "row 5"),
        (LONG + "```", "row 5"),
        (LONG + "person,task,score\nd,t,1", "row 5"),
        (LONG + "\nWave 3\nperson,task,score\nd,t,1", "2 rows (6 and 7)"),
        ("person,score,,group,mean\na,1,,L1,0.5\nb,0\nc,1\nd,1", "columns 4 to 5"),
    ],
)
def test_what_is_no_data_is_left_out_and_reported(text, what):
    table = laid_out(text)
    assert set(table.cells("person")) - {"d"} == {"a", "b", "c"}
    assert [(left.what, left.could_hide_gap) for left in table.omissions] == [
        (what, False)
    ]


def test_a_last_row_that_may_be_totals_is_kept_with_a_note():
    [note] = laid_out(WIDE + "Average,0.4,0.5").notes
    assert "row 5 starts like totals" in note


def test_data_above_the_header_blocks_a_pass():
    [omission] = laid_out("d,t,1\ne,t,0\n" + LONG).omissions
    assert (omission.what, omission.could_hide_gap) == ("2 rows (1 and 2)", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "\ntask,mean,sd\nt,0.55,0.3", "row 6 starts a second table"),
        (WIDE + "\nModel B\nperson,t2,t1\na,1,0", "row 7 starts a second table"),
        ("person,t,,person,t\na,1,,b,2", "beside the first, in columns 4 to 5"),
        (
            ",A,,,,B,,,\n,x,,y,,x,,y,\nperson,t,u,t,u,t,u,t,u\na,1,2,3,4,5,6,7,8",
            "rows 1 to 3 are a header of three rows",
        ),
    ],
)
def test_a_layout_that_would_be_misread_is_refused(text, message):
    with pytest.raises(PromptDialError, match=message):
        laid_out(text)


def test_merged_cells_are_filled_and_merged_titles_stay_titles(tmp_path):
    rows = [
        ["People"],
        ["language", "person", "t1", "t2"],
        ["L1", "a", "same"],
        [None, "b", "x", "y"],
        ["Second wave"],
        ["L2", "c", "x", "y"],
        [None, "d", "x", "y"],
        [None, "e", "x", "y"],
    ]
    merges = ["A1:D1", "A3:A4", "C3:D3", "A5:D5", "A6:A7"]
    table = read_table(save_book(tmp_path / "b.xlsx", {"s": rows}, merges), EXPECTED)
    assert table.cells("language") == ["L1", "L1", "L2", "L2", ""]
    assert table.rows[0] == ["L1", "a", "same", "same"]
    assert [omission.what for omission in table.omissions] == ["row 1", "row 5"]


def test_a_subtotal_within_a_merged_group_is_no_person(tmp_path):
    rows = [["language", "person", "score"]]
    for group, first, second in [("L1", "a", "b"), ("L2", "c", "d")]:
        rows += [[group, first, 1], [None, second, 2], [None, "Total", 3]]
    book = save_book(tmp_path / "b.xlsx", {"s": rows}, ["A2:A4", "A5:A7"])
    assert read_table(book, EXPECTED).cells("person") == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "header",
    [
        "person,About you,,Prompts,\n,age,gender,t1,t2",
        ",About you,,Prompts,\nperson,age,gender,t1,t2",
        "Exported,May,,,\nperson,age,gender,t1,t2",
    ],
)
def test_headings_over_a_header_leave_its_names_as_they_are(header):
    table = laid_out(f"{header}\na,31,f,Sum it up,Sort it\nb,25,m,Shorten,Label it")
    assert table.columns == ["person", "age", "gender", "t1", "t2"]
    assert table.cells("person") == ["a", "b"]


def test_merged_groups_that_were_saved_as_csv_get_a_note():
    table = laid_out("language,person\nL1,a\n,b\n,c\nL2,d\n,e\n,f")
    assert table.cells("language") == ["L1", "", "", "L2", "", ""]
    assert "'language' is filled in only 2 rows. If its cells were" in table.notes[0]


def test_a_first_row_of_like_answers_is_no_header():
    table = laid_out("id,Why?,Why?,How?,How?\na,yes,no,yes,no\nb,no,no,no,no")
    assert table.cells("id") == ["a", "b"]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b", "Total", "mean", "", "# x", "A note"]),
            st.sampled_from(["t", "", "2"]),
            st.sampled_from(["1", "3", "0.5", ""]),
        ),
        max_size=6,
    )
)
def test_each_row_is_read_or_reported(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "rows.csv"
    table = read_table(save_csv(path, [("person", "task", "score"), *rows]), EXPECTED)
    accounted_for = list(table.row_numbers)
    for omission in table.omissions:
        listed = omission.what.split("(")[-1].strip(")").replace(",", "").split()
        accounted_for += [int(word) for word in listed if word.isdigit()]
    not_blank = [number for number, row in enumerate(rows, 2) if any(row)]
    assert sorted(accounted_for) == not_blank
