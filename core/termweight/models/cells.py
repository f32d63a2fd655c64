"""What a cell of a frame holds, whichever library or file it came from.

`1`, `1.0`, `True` and `"1"` are one value, as are None, NaN and a blank. So the way in which a
table was stored changes nothing, and neither does a blank that turns a column into floats.
"""

import math
import re
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from termweight._support.arrays import FloatArray
from termweight.statistics.labels import is_missing

_LARGEST_NUMBER = 1e100
# A comma is a decimal mark, as in much of Europe, unless it could be marking thousands.
_NUMBER = re.compile(r"(?![-+]?[1-9]\d{0,2},\d{3}$)[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d{1,3})?")
_WORDS = {"true": 1.0, "false": 0.0, "inf": math.inf, "-inf": -math.inf}
# Those that pandas reads as missing.
_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "None", "null", "NULL"}
_PLAIN_NUMBERS = {float, int, bool, type(None)}
SEQUENCES = list, tuple, np.ndarray


def as_number(cell: Any) -> float | None:
    """NaN if the cell is missing, and None if it holds something other than a number."""
    if isinstance(cell, str):
        if cell.strip() in _MISSING:
            return math.nan
        word = cell.strip().lower()
        return float(word.replace(",", ".")) if _NUMBER.fullmatch(word) else _WORDS.get(word)
    if isinstance(cell, float | int | Real | Decimal | np.bool_):
        return float(cell)
    return math.nan if not isinstance(cell, SEQUENCES) and is_missing(cell) else None


def as_vector(cell: Any) -> FloatArray | None:
    """From a sequence of numbers, or from one as a CSV file spells it. Otherwise None."""
    if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
        cell = cell[1:-1].replace(",", " ").split()
    if not isinstance(cell, SEQUENCES):
        return None
    if not (isinstance(cell, np.ndarray) or set(map(type, cell)) <= _PLAIN_NUMBERS):
        cell = list(map(as_number, cell))
        if None in cell:
            return None
    elif isinstance(cell, np.ndarray) and cell.dtype.kind not in "biuf":
        return as_vector(cell.tolist())
    return np.asarray(cell, np.float64).ravel()


def as_text(cell: Any) -> str | None:
    """A spreadsheet makes a number of a text such as 404, so a number is spelt out again."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool | np.bool_):
        return str(cell)
    number = as_number(cell)
    return None if number is None else _spelt(number)


def as_category(cell: Any) -> str | None:
    """The one spelling of a value. A missing one is ""."""
    if (number := as_number(cell)) is not None:
        return _spelt(number)
    return cell.strip() if isinstance(cell, str) else None


def _spelt(number: float) -> str:
    return "" if number != number else str(int(number) if number.is_integer() else number)


def read_texts(name: str, cells: list[Any], convert: Any = as_text) -> list[str]:
    texts: list[Any] = list(map(convert, cells))
    if None in texts:
        raise TypeError(_misfit(name, "a text or a number", cells, texts.index(None)))
    return texts


def read_numbers(name: str, cells: list[Any]) -> list[Any]:
    """With None or NaN where a cell is missing."""
    if set(map(type, cells)) <= _PLAIN_NUMBERS:
        return cells
    numbers = list(map(as_number, cells))
    if None in numbers:
        raise ValueError(_misfit(name, "a number", cells, numbers.index(None)))
    return numbers


def read_vectors(name: str, cells: list[Any], width: int) -> FloatArray:
    """Of shape (rows, width), with NaN where a cell is missing."""
    vectors = np.full((len(cells), width), np.nan)
    for row, cell in enumerate(cells):
        vector = as_vector(cell)
        if vector is not None and len(vector) == width:
            vectors[row] = vector
        elif as_category(cell) != "":
            raise ValueError(_misfit(name, f"a vector of {width} numbers", cells, row))
    return vectors


def check_size(numbers: FloatArray, widths: dict[str, int]) -> None:
    """`numbers` holds columns of these widths, side by side."""
    if (too_large := np.abs(numbers) > _LARGEST_NUMBER).any():
        row, position = np.argwhere(too_large)[0]
        name = np.repeat(list(widths), list(widths.values()))[position].item()
        raise ValueError(f"The column {name!r} has an infinite or too large number in row {row}.")


def _misfit(name: str, wanted: str, cells: list[Any], row: int) -> str:
    return f"The column {name!r} needs {wanted} a row, but row {row} has {cells[row]!r:.40}."
