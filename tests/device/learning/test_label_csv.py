import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.errors import UnreadableFile
from device.learning.label_csv import read_labels

HEADER = "file,x_px,y_px,label\n"


def read(folder, content):
    path = folder / "labels.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_labels(path)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "f/é.tif,1811.5,90,4+\nb.tif,3,4.25,background\n",
        "\ufeffFile;X_px;Y_px;Label\r\nf\\é.tif;1811,5;90;4+\r\n;;;\r\nb.tif;3;4,25;BG\r\n",
        'sep=;\nCells of May\n\n"file";"x_px";"y_px";"label"\n'
        "f/é.tif;1.811,50;90;'4+\nb.tif;3;4,25;debris",
        "label\tnote\tY (px)\tX (px)\tfile\r"
        "7\tsure\t9E1\t1 811.5\tf/é.tif\rBackground\t\t4.25\t3\tb.tif",
        HEADER
        + '# mine\n f/é.tif , "1,811.5", 90.0, ≥4,,\n'
        + HEADER
        + "b.tif,3,4.250,free bead\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    rows, bad = read(tmp_path, content)
    assert not bad
    assert [(row.file, row.x_px, row.y_px, row.label) for row in rows] == [
        (tmp_path / "f/é.tif", 1811.5, 90, "4+"),
        (tmp_path / "b.tif", 3, 4.25, "background"),
    ]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("a.tif,1,2,two", "label 'two'"),
        ("a.tif,1,2,2.5", "label '2.5'"),
        ("a.tif,1,2,-1", "label '-1'"),
        ("a.tif,1,2,", "label is empty"),
        ("a.tif,nan,2,1", "x_px 'nan'"),
        ("a.tif,1", "y_px is empty"),
        ("a.tif,811,5,2,1", "more than the header"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_the_rest_are_read(tmp_path, row, problem):
    rows, (bad,) = read(tmp_path, f"Title\n{HEADER}\na.tif,5,6,0\n{row}\na.tif,7,8,1\n")
    assert [row.line for row in rows] == [4, 6]
    assert bad.line == 5
    assert problem in bad.problem


def test_a_number_that_may_be_thousands_is_not_guessed(tmp_path):
    _, (bad,) = read(tmp_path, "file;x_px;y_px;label\na.tif;1.234;90;1\n")
    assert "thousands" in bad.problem


@pytest.mark.parametrize(
    "content",
    [
        "",
        HEADER,
        "a.tif,1,2,3\n",
        (HEADER + "a.tif,1,2,3\n").encode("utf-16"),
        "file,x_px,y_px,label,Label\na.tif,1,2,3,0\n",
        HEADER + '"a.tif,1,2,3\na.tif,4,5,1\n',
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_whole(tmp_path, content):
    with pytest.raises(UnreadableFile, match="labels_unreadable"):
        read(tmp_path, content)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(st.sampled_from('a.,;"\n\r\t 0123e+-#\0='), max_size=40))
def test_any_text_gives_rows_or_a_coded_refusal(tmp_path_factory, text):
    with contextlib.suppress(UnreadableFile):
        rows, bad = read(tmp_path_factory.getbasetemp(), HEADER + text)
        assert rows or bad
