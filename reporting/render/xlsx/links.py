"""A sheet's links, as XML."""

from html import escape

from xlsxwriter.utility import xl_rowcol_to_cell_fast

from layout_report.reporting.render.xlsx.text import popup_text

MOST_LINKS = 65_530  # Excel's limit for a sheet
_TYPE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink"


def link_to(sheet: str, row: int = 0) -> str:
    """The target of a link to a row of this workbook."""
    return f"#'{sheet}'!A{row + 1}"


class Links:
    def __init__(self) -> None:
        self._links: list[str] = []
        self._files: dict[str, int] = {}

    @property
    def room(self) -> int:
        return MOST_LINKS - len(self._links)

    def add(self, row: int, column: int, target: str, tip: str | None = None) -> None:
        """`target` is a `link_to`, or a file's path relative to the workbook, which needs no quoting in a URL."""
        if target.startswith("#"):
            place = f'location="{escape(target[1:])}"'
        else:
            place = f'r:id="file{self._files.setdefault(target, len(self._files))}"'
        tooltip = f' tooltip="{escape(popup_text(tip))}"' if tip else ""
        self._links.append(f'<hyperlink ref="{xl_rowcol_to_cell_fast(row, column)}" {place}{tooltip}/>')

    def xml(self) -> str:
        return f"<hyperlinks>{''.join(self._links)}</hyperlinks>" if self._links else ""

    def relationships(self) -> str:
        targets = (escape(file).replace("/", "\\") for file in self._files)  # as Excel itself writes them
        return "".join(
            f'<Relationship Id="file{number}" Type="{_TYPE}" Target="{target}" TargetMode="External"/>'
            for number, target in enumerate(targets)
        )
