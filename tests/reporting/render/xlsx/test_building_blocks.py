"""Books, sheets and tables, without a report."""

import datetime
import gc
import zipfile

import numpy as np
import pytest
from lxml import etree
from openpyxl.utils.escape import unescape

from layout_report.reporting.blocks.column import Column
from layout_report.reporting.blocks.table import Field, Table
from layout_report.reporting.garbage import gc_paused
from layout_report.reporting.render.xlsx import cells, table
from layout_report.reporting.render.xlsx.book import Book
from layout_report.reporting.render.xlsx.styles import BODY, number_formats
from layout_report.reporting.render.xlsx.table import write_table
from layout_report.reporting.render.xlsx.text import fitted, height_of, width_of
from support.workbooks import AWKWARD_NAMES, values_of

NAME, COUNT = Column("name", "Name", "", "text"), Column("count", "Count", "", "count")


def saved(fields, tmp_path):
    book = Book("Title", datetime.date(2025, 1, 1))
    write_table(book.sheet("Table"), Table("", fields), None)
    book.save(tmp_path / "book.xlsx")
    return values_of(tmp_path / "book.xlsx")["Table"]


def test_rounding_shows_no_false_zero_one_or_sign():
    values = np.array([0, 1e-5, 0.5, 0.99999, 1, np.nan])
    assert number_formats(values, "score") == {1: '"0.001";"0.001"', 3: '"0.999";"0.999"'}
    assert number_formats(np.array([-1e-5, 0, -0.2]), "change") == {0: '"0.000";"0.000"'}


def test_columns_are_as_wide_as_their_values(tmp_path):
    sheet = saved([Field(NAME, ["a", "n" * 40]), Field(COUNT, [1, 123_456_789_012])], tmp_path)
    assert sheet.column_dimensions["A"].width > 40
    assert sheet.column_dimensions["B"].width > len("123,456,789,012")


def test_text_too_long_for_any_column_wraps_in_a_taller_row(tmp_path):
    sheet = saved([Field(NAME, ["short", "word " * 100])], tmp_path)
    assert sheet.column_dimensions["A"].width < 100
    assert sheet["A3"].alignment.wrap_text
    assert sheet.row_dimensions[3].height > 4 * sheet.row_dimensions[2].height


def test_chinese_is_measured_at_its_width_and_wraps_without_spaces():
    assert width_of("表" * 10, BODY) > 1.8 * width_of("n" * 10, BODY)
    assert height_of("表" * 60, BODY, 200) > 4 * height_of("表", BODY, 200)


def test_a_shortened_name_keeps_both_ends():
    short = fitted(f"report_{'x' * 90}_page_12.png", BODY, 220)
    assert (short[:7], short[-11:]) == ("report_", "page_12.png")
    assert width_of(short, BODY) <= 220
    assert fitted("page.png", BODY, 220) == "page.png"


def test_the_collector_runs_again_after_a_failure():
    with pytest.raises(ZeroDivisionError), gc_paused():
        raise ZeroDivisionError
    assert gc.isenabled()


def test_any_text_comes_back_as_it_was_and_as_text(tmp_path):
    names = [*AWKWARD_NAMES, " padded ", "two\nlines", "a\r\tb", "_x0041_x0042_", "_x0041\a", "a_x1000.png", "\ufffe"]
    names += ["_x0041\udc80", "_x0041\n"]
    sheet = saved([Field(NAME, names)], tmp_path)
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    with zipfile.ZipFile(tmp_path / "book.xlsx") as archive:  # openpyxl undoes only some of Excel's codes
        stored = ["".join(item.itertext()) for item in etree.fromstring(archive.read("xl/sharedStrings.xml"))]
    assert [unescape(text) for text in stored] == ["Name", *names]


def test_text_is_cut_to_what_a_cell_holds(tmp_path):
    sheet = saved([Field(NAME, ["&" * 40_000, "😀" * 20_000])], tmp_path)
    assert (sheet["A2"].value, sheet["A3"].value) == ("&" * 32_767, "😀" * 16_383)


def test_numbers_are_exact_and_in_their_rows_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "_CELLS_A_BATCH", 7)
    numbers = [0.1 + 0.2, None, -1e-300, 1e22, 10, 100.05, np.nan, 0, -3]
    names = [f"row {at}" if at % 3 else None for at in range(len(numbers))]
    sheet = saved([Field(NAME, names), Field(COUNT, numbers)], tmp_path)
    assert list(sheet.values)[1:] == [(name, n if n == n else None) for name, n in zip(names, numbers, strict=True)]


def test_an_infinity_is_blank_as_a_number_and_as_a_result(tmp_path):
    book = Book("Title", datetime.date(2025, 1, 1))
    book.sheet("Table").put(0, 0, np.inf)
    book.sheet("Table").put_formula(0, 1, "=A1", -np.inf)
    book.save(tmp_path / "book.xlsx")
    assert list(values_of(tmp_path / "book.xlsx")["Table"].values) == [(None, None)]


def test_a_table_past_the_last_row_is_cut_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MOST_SHEET_ROWS", 2)
    sheet = saved([Field(NAME, ["a", "b", "c"])], tmp_path)
    note = "Excel has room for only the first 2 of these 3 rows."
    assert [cell.value for cell in sheet["A"]] == [note, "Name", "a", "b"]
