"""Excel and OpenDocument workbooks, through calamine."""

import re
import zipfile
from typing import Any

from termweight.io.readers.grids import NumberedRows, grid_table
from termweight.io.readers.records import Request, take_sample
from termweight.io.readers.source import NO_DOCUMENTS, Source
from termweight.io.readers.tables import Table, choose_sheet

MAX_WORKBOOK_BYTES = 500_000_000
MAX_CELLS = 50_000_000

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')


def workbook_table(source: Source, request: Request) -> Table:
    try:
        import python_calamine as calamine
    except ImportError:
        fix = "the excel extra: pip install python-calamine"
        raise ImportError(f"{source.name} needs {fix}") from None
    with source.open() as file:
        try:
            if zipfile.is_zipfile(file) and _is_too_large(zipfile.ZipFile(file)):
                limits = f"{MAX_WORKBOOK_BYTES:,} bytes unpacked and span {MAX_CELLS:,} cells"
                raise source.error(f"a workbook may have at most {limits}. Save it as CSV.")
            file.seek(0)
            book = calamine.load_workbook(file)
            names = book.sheet_names
            if request.sheet is None:
                visible = calamine.SheetVisibleEnum.Visible
                shown = (each.name for each in book.sheets_metadata if each.visible == visible)
                if not (names := [name for name in shown if book.get_sheet_by_name(name).height]):
                    raise source.error(NO_DOCUMENTS)
            sheet = book.get_sheet_by_name(choose_sheet(source, names, request.sheet))
        except (calamine.CalamineError, zipfile.BadZipFile) as error:
            problem = f"this is not a readable workbook ({error}). Unpack it, or save it as CSV."
            raise source.error(problem) from None
    cells = sheet.to_python(skip_empty_area=False)

    def rows() -> NumberedRows:
        return ((number, list(map(_spelled, row))) for number, row in enumerate(cells, 1))

    filled = (each for each in rows() if any(map(str.strip, each[1])))
    kind = "excel", f"sheet {sheet.name!r}", "row"
    return grid_table(source, request, dict(take_sample(filled, len)), rows, kind)


def _is_too_large(archive: zipfile.ZipFile) -> bool:
    """Calamine holds every cell up to the last one, even the empty ones."""
    starts = (archive.open(name).read(4096) for name in archive.namelist() if "sheets/" in name)
    ends = filter(None, map(_LAST_CELL.search, starts))
    sizes = (
        int(row) * sum(26**k * (c - 64) for k, c in enumerate(column[::-1]))
        for column, row in (m.groups() for m in ends)
    )
    return (
        sum(e.file_size for e in archive.infolist()) > MAX_WORKBOOK_BYTES
        or max(sizes, default=0) > MAX_CELLS
    )


def _spelled(cell: Any) -> str:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
