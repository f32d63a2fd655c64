"""Excel and OpenDocument workbooks, through calamine."""

import re
import zipfile
import zlib
from functools import cache, reduce
from itertools import product
from typing import Any
from xml.etree import ElementTree

from termweight.io.readers.grids import typed_grid
from termweight.io.readers.records import Request
from termweight.io.readers.source import Source
from termweight.io.readers.tables import FileColumn, FileTable, NumberedCells, choose_sheet

type Place = tuple[int, int]  # A row and a column, from 0.

MAX_WORKBOOK_BYTES = 500_000_000
MAX_CELLS = 50_000_000

_TOO_LARGE = (
    f"a workbook may have at most {MAX_WORKBOOK_BYTES:,} bytes unpacked and span "
    f"{MAX_CELLS:,} cells. Save it as CSV."
)
_UNSAVED = "a formula with no saved value. Open the workbook in a spreadsheet program and save it."
_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError
_XML_ERRORS = ElementTree.ParseError, LookupError
_ADDRESS = re.compile(r"([A-Z]*)([0-9]{0,20})")


def workbook_table(source: Source, request: Request) -> FileTable:
    try:
        import python_calamine as calamine
    except ImportError:
        fix = "the excel extra: pip install python-calamine"
        raise ImportError(f"{source.name} needs {fix}") from None

    @cache
    def read(name: str) -> tuple[Any, dict[Place, str], list[tuple[Place, Place]]]:
        formulas = _scan(source, archive, parts[name]) if archive and name in parts else {}
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            return book.get_sheet_by_name(name, load_merged_cells=False), formulas, []
        return sheet, formulas, sheet.merged_cell_ranges

    def holds_table(name: str) -> bool:
        sheet, formulas, _ = read(name)
        # Texts alone need only one column, but a single cell is a note.
        return (
            bool(formulas) or sheet.width > 1 or (sheet.height > 1 and request.labelled is not True)
        )

    with source.open() as file:
        try:
            archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
            if archive and sum(each.file_size for each in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise source.error(_TOO_LARGE)
            parts = _sheet_parts(archive) if archive else {}
            file.seek(0)
            book = calamine.load_workbook(file)
            names = book.sheet_names
            if request.sheet is None:
                visible = calamine.SheetVisibleEnum.Visible
                shown = [each.name for each in book.sheets_metadata if each.visible == visible]
                filled = [name for name in shown if read(name)[0].height] or names[:1]
                names = list(filter(holds_table, shown)) or filled
            sheet, formulas, merged = read(choose_sheet(source, names, request.sheet))
        except (calamine.CalamineError, *_ZIP_ERRORS, *_XML_ERRORS) as error:
            problem = f"this is not a readable workbook ({error}). Unpack it, or save it as CSV."
            raise source.error(problem) from None
    grid = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    _add_formulas(grid, formulas)
    _fill_merged(grid, merged)
    faults = dict.fromkeys(formulas, _UNSAVED)
    for r, row in enumerate(grid):
        for c, cell in enumerate(row):
            if isinstance(cell, calamine.CellError):
                row[c], faults[r, c] = cell.value, f"the error {cell.value}. Correct it."
            elif isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
                row[c] = int(cell)  # A sheet stores every number as a float.
    table = typed_grid(source, request, grid, "excel", f"sheet {sheet.name!r}")

    def checked(used: list[FileColumn]) -> NumberedCells:
        for number, cells in table.rows(used):
            for column in used if faults else ():
                if fault := faults.get((number - 1, column.index)):
                    address = f"{_letters(column.index)}{number}"
                    raise source.error(f"cell {address} of sheet {sheet.name!r} holds {fault}")
            yield number, cells

    return table._replace(rows=checked)


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The member of an .xlsx file that holds each sheet."""
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    if "xl/workbook.xml" not in members:
        return {}
    book, links = (
        ElementTree.fromstring(archive.read(members[name]))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    targets = {each.attrib["Id"]: each.attrib["Target"].lower().lstrip("/") for each in links}
    return {
        sheet.attrib["name"]: members.get("xl/" + targets.get(link, "").removeprefix("xl/"), "")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _scan(source: Source, archive: zipfile.ZipFile, part: str) -> dict[Place, str]:
    """The formulas without a saved value, which calamine reads as empty cells.

    Calamine holds every cell up to the last value, so a sheet that spans too many is refused here.
    """
    formulas, row, height, width = {}, 0, 0, 0
    for _, element in ElementTree.iterparse(archive.open(part)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = _place(element, row + 1, 0)
        for cell in element:
            row, column = _place(cell, row, column + 1)
            if not (inside := {each.tag.rpartition("}")[2]: each.text or "" for each in cell}):
                continue
            height, width = max(height, row), max(width, column)
            is_saved = (
                inside.get("v") or "is" in inside or ("v" in inside and cell.get("t") == "str")
            )
            if "f" in inside and not is_saved:
                formulas[row - 1, column - 1] = "=" + inside["f"]
        if height * width > MAX_CELLS:
            raise source.error(_TOO_LARGE)
        element.clear()
    return formulas


def _place(element: ElementTree.Element, row: int, column: int) -> tuple[int, int]:
    """The row and column from 1 that an element states, or else those given."""
    letters, digits = _ADDRESS.findall(element.get("r", "").upper())[0]
    stated = reduce(lambda n, letter: 26 * n + ord(letter) - 64, letters, 0)
    return int(digits or 0) or row, stated or column


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _add_formulas(grid: list[list[Any]], formulas: dict[Place, str]) -> None:
    """Put unsaved formulas in the grid, so that their rows and columns are not taken as empty."""
    height = max((r + 1 for r, _ in formulas), default=0)
    width = max([c + 1 for _, c in formulas] + [len(row) for row in grid[:1]], default=0)
    grid += [[] for _ in range(height - len(grid))]
    for row in grid:
        row += [None] * (width - len(row))
    for (r, c), formula in formulas.items():
        grid[r][c] = formula


def _fill_merged(grid: list[list[Any]], merged: list[tuple[Place, Place]]) -> None:
    """Copy each merged value into its cells, unless it is a title or only widens its column."""
    columns = zip(*grid, strict=True) if merged else ()
    filled = [c for c, cells in enumerate(columns) if cells.count(None) < len(cells)]
    for (top, left), (bottom, right) in sorted(merged):
        if top >= len(grid) or left not in filled:
            continue
        if left == right or len(grid[top]) - grid[top].count(None) > 1:
            rows, spanned = grid[top : bottom + 1], [c for c in filled if left <= c <= right]
            for row, c in product(rows, spanned):
                row[c] = grid[top][left]
