"""Loading CSV, XLSX, Parquet and DataFrames into one kind of table, from wherever the header is."""

import csv
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.files import File
from layout_report.reporting.readers.json_pieces import MOST_KEYS
from layout_report.reporting.readers.source import Locate
from layout_report.reporting.readers.table_lists import as_doclaynet, with_a_row_a_box, with_class_labels
from layout_report.reporting.readers.vocabulary import IMAGE, LABEL, NUMERIC, box_columns, key_of
from layout_report.reporting.wording import counted

_HEADER_ROWS = 50  # how far down the header may be
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class RawTable:
    name: str
    format: str
    headings: Sequence[str]
    columns: Sequence[Any]  # Arrow arrays
    place: Callable[[int], str]  # a row as the user sees it: "line 12"
    comma_separated: bool = False  # then a point is a decimal one

    def as_blank_page(self, name: str) -> "RawTable":
        """For a file that holds an empty list, beside this one."""
        return replace(self, name=name, columns=[pa.nulls(1, column.type) for column in self.columns], place=str)


class _NoHeader(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} has no header with columns for boxes. Name them image, label, and either "
            "x, y, width, height or x1, y1, x2, y2."
        )


def load_table(file: File) -> RawTable:
    if file.suffix in (".xlsx", ".xlsm"):
        return _from_workbook(file)
    return _from_parquet(file) if file.suffix in (".parquet", ".pq") else _from_csv(file)


def holds_boxes(file: File) -> bool:
    try:
        load_table(file)
    except InputError:
        return False
    return True


def from_data_frame(frame: Any) -> RawTable:
    index = frame.index
    named = [(name, index.get_level_values(level)) for level, name in enumerate(index.names) if name is not None]
    series = [*frame.items(), *((name, values) for name, values in named if name not in frame.columns)]
    headings, columns = [str(heading) for heading, _ in series], [_column(values, key) for key, values in series]
    if listed := with_a_row_a_box(zip(headings, columns, strict=True)):
        of_boxes, index = as_doclaynet(listed[0]), index[listed[1]]
        headings, columns = list(of_boxes), list(of_boxes.values())
    if not _is_header(headings):
        raise _NoHeader("The DataFrame")
    return RawTable("DataFrame", "DataFrame", headings, columns, lambda row: f"row {index[row]}")


class TablePieces:
    """Takes JSON's rows a piece at a time, and holds them as Arrow's columns."""

    def __init__(self) -> None:
        self._pieces: list[tuple[int, dict[str, Any]]] = []

    def add(self, rows: int, columns: dict[str, list[Any]]) -> None:
        self._pieces.append((rows, {heading: _column(cells, heading) for heading, cells in columns.items()}))

    def table(self, name: str, place: Locate) -> RawTable:
        headings = list(dict.fromkeys(heading for _, piece in self._pieces for heading in piece))[:MOST_KEYS]
        # A key that holds an object has a column of its own only from pieces in which it is null throughout.
        nested = {heading.partition(".")[0] for heading in headings if "." in heading}
        columns = {heading: self._joined(heading) for heading in headings}
        columns = {key: each for key, each in columns.items() if key not in nested or each.null_count < len(each)}
        if not _is_header(columns):
            raise InputError(
                f"{name} is in no known format. Give each box the keys image, label, and either "
                "x, y, width, height or x1, y1, x2, y2."
            )
        arrays = as_doclaynet(columns)
        return RawTable(name, "JSON records", list(arrays), list(arrays.values()), place)

    def _joined(self, heading: str) -> Any:
        parts = [piece.pop(heading) if heading in piece else pa.nulls(rows) for rows, piece in self._pieces]
        if len(parts) == 1:
            return parts[0]
        try:
            joined = pa.concat_tables([pa.table({"": part}) for part in parts], promote_options="permissive")
            return joined.column(0).combine_chunks()
        except pa.ArrowException:
            return _column([cell for part in parts for cell in part.to_pylist()], heading)


def _is_header(cells: Iterable[object]) -> bool:
    return box_columns(map(key_of, cells)) is not None


def _column(cells: Any, heading: object) -> Any:
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        is_numeric = key_of(heading) in NUMERIC
        return pa.array([_as_text(cell, is_numeric) for cell in cells], pa.string())


def _as_text(cell: object, is_numeric: bool) -> str | None:
    """A cell of a column that mixes types."""
    if cell is None or str(cell) in ("nan", "<NA>"):
        return None
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, float) and is_numeric:
        # 12.5 as 125e-1, which takes no side on the decimal mark of the text around it.
        exponent = Decimal(str(cell)).as_tuple().exponent
        return f"{Decimal(str(cell)).scaleb(-exponent)}e{exponent}" if isinstance(exponent, int) else str(cell)
    return str(cell).encode(errors="replace").decode()


def _from_csv(file: File) -> RawTable:
    from pyarrow import csv as arrow_csv

    content = file.read()
    if not content.isascii():
        file.text()  # refuses what is not UTF-8
    header_line, body_start, delimiter, headings = _find_csv_header(content, file.name)
    skipped: list[int] = []
    uneven: list[Any] = []

    def on_uneven_row(row: Any) -> str:
        if row.text.strip(f'{delimiter}" \t'):
            uneven.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    def place(row: int) -> str:
        number = row + 1
        for blank in skipped:
            number += blank <= number
        return f"line {header_line + number}"

    keys = [str(column) for column in range(len(headings))]
    body = memoryview(content)[body_start:] or b"\n"
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=keys, use_threads=False, block_size=min(len(body) + 1, 1 << 30)),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven_row,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowException:
        if not uneven:
            raise InputError(f"{file.name} is damaged, or is not a CSV file. Export it again.") from None
        cells = counted(uneven[0].actual_columns, "cell")
        raise InputError(
            f"{file.name}, line {header_line + uneven[0].number}: the line has {cells}, and the header has "
            f"{len(headings)}. Mend or remove the line; a cell with {delimiter!r} in it needs quotes."
        ) from None
    last_cell = table.columns[-1][-1].as_py() if len(table) else ""
    if "\n" in last_cell and not content.rstrip().endswith(b'"'):
        raise InputError(
            f"{file.name}, {place(len(table) - 1)}: a quote is opened and never closed. Close or remove it."
        )
    return RawTable(file.name, "CSV", headings, table.columns, place, comma_separated=delimiter == ",")


def _find_csv_header(content: bytes, name: str) -> tuple[int, int, str, list[str]]:
    """The header's line number, where the rows start, the delimiter and the headings."""
    end = 0
    for number, written in enumerate(content[: 1 << 16].splitlines(keepends=True)[:_HEADER_ROWS], 1):
        end += len(written)
        line = written.decode(errors="replace")
        for delimiter in filter(line.__contains__, _DELIMITERS):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if _is_header(cells):
                return number, end, delimiter, cells
    raise _NoHeader(name)


def _from_workbook(file: File) -> RawTable:
    import openpyxl

    content = io.BytesIO(file.read())
    found = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that are not read anyway
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = sheet.iter_rows(values_only=True)
                headers = ((at, row) for at, row in enumerate(islice(rows, _HEADER_ROWS), 1) if _is_header(row))
                if sheet.sheet_state == "visible" and (header := next(headers, None)):
                    found[sheet.title] = (*header, list(rows))
    except Exception:  # openpyxl lets through whatever zipfile, zlib and the XML parser raise
        raise InputError(f"{file.name} is damaged, or is not an XLSX workbook. Save it again as one.") from None
    if not found:
        raise _NoHeader(file.name)
    if len(found) > 1:
        raise InputError(f"{file.name} has boxes on several sheets ({', '.join(found)}). Save each as its own file.")
    ((header_row, headings, body),) = found.values()
    columns = [_column(cells[1:], cells[0]) for cells in zip_longest(headings, *body)]
    names = ["" if heading is None else str(heading) for heading in headings]
    return RawTable(file.name, "XLSX", names, columns[: len(names)], lambda row: f"row {header_row + 1 + row}")


def _from_parquet(file: File) -> RawTable:
    from pyarrow import parquet

    from layout_report.reporting.images.embedded import picture_column, row_names

    try:
        content = file.path if file.content is None else pa.BufferReader(file.content)
        with parquet.ParquetFile(content, page_checksum_verification=True) as opened:
            table = opened.read([column.path for column in opened.schema if _is_light(column)], use_threads=False)
            table.validate(full=True)
            headings, columns = table.column_names, table.columns
            if listed := with_a_row_a_box(zip(headings, columns, strict=True)):
                of_boxes, page = listed
                if pictures := picture_column(opened):
                    of_boxes.pop(f"{pictures}.path", None)
                    of_boxes["image"] = pa.array(row_names(opened, file.stem)).take(page)
                named = as_doclaynet(with_class_labels(of_boxes, opened.schema_arrow.metadata))
                return RawTable(
                    file.name, "Parquet", list(named), list(named.values()), lambda row: f"row {page[row] + 1}"
                )
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(f"{file.name} is damaged, or is not a Parquet file. Export it again.") from None
    if not _is_header(headings):
        raise _NoHeader(file.name)
    return RawTable(file.name, "Parquet", headings, columns, lambda row: f"row {row + 1}")


def _is_light(column: Any) -> bool:
    """Pictures, PDFs, masks and words are nearly all of a data set's bytes, and are not read."""
    is_blob = column.physical_type == "BYTE_ARRAY" and column.logical_type.type == "NONE"
    is_named = key_of(column.path) in (*IMAGE, *LABEL)  # old writers do not mark text as such
    return (is_named or not is_blob) and column.max_repetition_level < 3 and not column.path.startswith("pdf_cells.")
