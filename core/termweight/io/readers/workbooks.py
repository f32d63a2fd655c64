"""Excel and OpenDocument workbooks, through calamine."""

import re
import zipfile
import zlib
from functools import cache, partial, reduce

from termweight.io.readers.grids import typed_grid
from termweight.io.readers.records import Request
from termweight.io.readers.source import Source
from termweight.io.readers.tables import Table, choose_sheet

MAX_WORKBOOK_BYTES = 500_000_000
MAX_CELLS = 50_000_000

_LIMITS = f"{MAX_WORKBOOK_BYTES:,} bytes unpacked and span {MAX_CELLS:,} cells"
_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError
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
                raise source.error(f"a workbook may have at most {_LIMITS}. Save it as CSV.")
            file.seek(0)
            book = calamine.load_workbook(file)
            read = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
            names = book.sheet_names
            if request.sheet is None:
                visible = calamine.SheetVisibleEnum.Visible
                shown = [each.name for each in book.sheets_metadata if each.visible == visible]
                filled = [name for name in shown if read(name).height] or names[:1]
                least = 2 if request.labelled is True else 1  # Texts alone need one column.
                names = [
                    n for n in filled if read(n).width >= least and read(n).height > 2
                ] or filled
            sheet = read(choose_sheet(source, names, request.sheet))
        except (calamine.CalamineError, *_ZIP_ERRORS) as error:
            problem = f"this is not a readable workbook ({error}). Unpack it, or save it as CSV."
            raise source.error(problem) from None
    cells = sheet.to_python(skip_empty_area=False)
    return typed_grid(source, request, cells, "excel", f"sheet {sheet.name!r}")


def _is_too_large(archive: zipfile.ZipFile) -> bool:
    """Calamine holds every cell up to the last one, even the empty ones."""
    starts = b"".join(archive.open(n).read(4096) for n in archive.namelist() if "sheets/" in n)
    for letters, row in _LAST_CELL.findall(starts):
        if int(row) * reduce(lambda n, letter: 26 * n + letter - 64, letters, 0) > MAX_CELLS:
            return True
    return sum(each.file_size for each in archive.infolist()) > MAX_WORKBOOK_BYTES
