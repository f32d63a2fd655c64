"""Merged cells, errors, formulas and the size of a sheet."""

import datetime
import io
import re
import zipfile

import openpyxl
import pytest
from corpus_files import RECORDS, workbook, write

from termweight.io.corpus import open_corpus, read_corpus

ROWS = [("text", "label"), *RECORDS]


def saved(folder, rows, *merged, styled=None):
    book = openpyxl.load_workbook(io.BytesIO(workbook(s=rows)))
    for cells in merged:
        book.active.merge_cells(cells)
    if styled:
        book.active[styled].font = openpyxl.styles.Font(bold=True)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def edited(folder, rows, pattern, replacement):
    whole = zipfile.ZipFile(io.BytesIO(workbook(s=rows)))
    with zipfile.ZipFile(folder / "a.xlsx", "w") as book:
        for name in whole.namelist():
            book.writestr(name, re.sub(pattern, replacement, whole.read(name).decode()))
    return folder / "a.xlsx"


def test_a_merged_value_fills_its_cells(tmp_path):
    rows = [("text", "label"), ("one", "a"), ("two",), ("three", "b"), ("four",)]
    assert read_corpus(saved(tmp_path, rows, "B2:B3", "B4:B5"))[1] == ["a", "a", "b", "b"]


def test_a_merged_title_and_a_widened_column_add_no_cells(tmp_path):
    rows = [["My films"], *((text, None, label) for text, label in [("v1", "v2"), *RECORDS])]
    path = saved(tmp_path, rows, "A1:C1", *(f"A{k}:B{k}" for k in range(2, 7)))
    assert list(open_corpus(path)) == RECORDS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("more", "#N/A"), "cell B6 of sheet 's' holds the error #N/A"),
        (("#REF!", "pos"), "cell A6 of sheet 's' holds the error #REF!"),
        (("=A2&A3", "pos"), "cell A6 of sheet 's' holds a formula with no saved value"),
        (("=A2", "=B2"), "cell A6 of sheet 's' holds a formula with no saved value"),
    ],
)
def test_a_cell_without_a_value_is_named(tmp_path, row, message):
    with pytest.raises(ValueError, match=message):
        read_corpus(saved(tmp_path, [*ROWS, row]))


def test_a_column_that_is_not_read_may_lack_values(tmp_path):
    rows = [(*row, cell) for row, cell in zip(ROWS, ["n", "#N/A", "=1+1", 1, 2], strict=True)]
    assert list(open_corpus(saved(tmp_path, rows))) == RECORDS


@pytest.mark.parametrize("value", ["", "fine"])
def test_a_formula_gives_its_saved_value(tmp_path, value):
    cell = f' t="str"><f>C2</f><v>{value}</v>'
    path = edited(tmp_path, [ROWS[0], ("=C2", "pos")], "><f>C2</f><v ?(/|></v)>", cell)
    assert list(open_corpus(path)) == [(value, "pos")]


def test_only_values_count_towards_a_sheet_s_size(tmp_path):
    assert list(open_corpus(saved(tmp_path, ROWS, styled="XFD4000"))) == RECORDS
    path = edited(
        tmp_path,
        ROWS,
        '<dimension[^>]*>|(?<=<c )r="B5"',
        lambda m: 'r="XFD4000"' * (m[0][0] == "r"),
    )
    with pytest.raises(ValueError, match="50,000,000 cells"):
        open_corpus(path)


@pytest.mark.parametrize("small", [ROWS[:2], RECORDS[:1]])
def test_a_sheet_of_one_record_is_not_passed_over(tmp_path, small):
    with pytest.raises(ValueError, match="--sheet: 'old', 'new'"):
        open_corpus(write(tmp_path, workbook(old=ROWS, new=small), "a.xlsx"))


def test_extra_cells_keep_their_types(tmp_path):
    cells = ["more", 7, True, None, datetime.date(2024, 5, 6)]
    path = saved(tmp_path, [(*row, cell) for row, cell in zip(ROWS, cells, strict=True)])
    columns = open_corpus(path, extra="more").read_columns()
    assert repr(columns.extra["more"]) == "[7, True, None, '2024-05-06']"
    assert list(zip(columns.texts, columns.labels, strict=True)) == RECORDS
