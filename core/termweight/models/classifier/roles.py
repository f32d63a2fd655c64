"""What a frame's cells hold, and the role that each column gets from them at the fit.

`1`, `1.0`, `True` and `"1"` are one value, as are None, NaN and a blank. So the way in which a
table was stored changes nothing, and neither does a blank that turns a column into floats.
"""

import math
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple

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
# "printed" is text in which a number stands as Python prints it. Models of format 2 have it.
type Role = Literal["text", "printed", "category", "number", "vector"]

# A column is said to be distinct, ascending or numeric if this share of its rows are.
_NEARLY_ALL = 0.9
# Fewer rows than this may ascend, or lack ties, by chance.
_ENOUGH_ROWS = 20
# A category's values fill at least this many rows on average, and are at most this long.
_ROWS_PER_CATEGORY, _LONGEST_CATEGORY = 3, 20
_NAME_OF_IDENTIFIER = re.compile(
    r"(^|[\W_])(?i:id|uid|uuid|guid|key|no|number|index|idx|row|ticket)$|[a-z]I[dD]$|^Unnamed|^$"
)
_NAME_OF_QUANTITY = re.compile(r"(?i)(amount|cost|count|price|quantity|score|size|total)s?$")
_AMOUNT = re.compile(r"-?[$£€¥]? ?\d{1,3}(,\d{3})*(\.\d+)? ?[$£€%]?|[$£€¥]\d+(\.\d+)?")
_CODE = re.compile(r"[A-Za-z]*[0-9][A-Za-z0-9]*")


def as_number(cell: Any) -> float | None:
    """NaN if the cell is missing, and None if it holds something other than a number."""
    if isinstance(cell, str):
        if cell.strip() in _MISSING:
            return math.nan
        word = cell.strip().lower()
        return float(word.replace(",", ".")) if _NUMBER.fullmatch(word) else _WORDS.get(word)
    if isinstance(cell, float | int | Real | Decimal | np.bool_) and not isinstance(
        cell, np.timedelta64
    ):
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
        # A float can't tell long codes apart.
        return (
            str(cell).strip() if number > 2**53 and str(cell).strip().isdigit() else _spelt(number)
        )
    if isinstance(cell, str):
        return cell.strip()
    return "" if isinstance(cell, SEQUENCES) and not len(cell) else None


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


class Column(NamedTuple):
    """A column that a classifier reads.

    Attributes
    ----------
    width : how many numbers it holds in a row.
    categories : the values that have a coefficient of their own. For numbers these are the
        missing value, which is "", and whole numbers that recur, since they may be codes.
    may_be_absent : it had blanks at the fit, so a record may leave its key out.
    """

    name: str
    role: Role
    width: int = 0
    categories: tuple[str, ...] = ()
    may_be_absent: bool = False


def assign_roles(frame: Mapping[str, list[Any]]) -> list[Column]:
    """The columns of text, and then the others. Identifiers and empty columns are left out."""
    values = {name: list(map(as_category, cells)) for name, cells in frame.items()}
    found = [
        _by_values(name, frame[name], each) for name, each in values.items() if set(each) - {""}
    ]
    strings = [column.name for column in found if column.role in ("text", "category")]
    if not strings:
        raise ValueError(
            f"The frame has no column of text among {listed(frame)}. Digits count as numbers."
        )
    # Each pair of a text and a value counts once, so that repeated rows don't hide an identifier.
    longest = max(strings, key=lambda name: sum(len(each or "") for each in set(values[name])))
    pairs = {
        c.name: dict.fromkeys(zip(values[longest], values[c.name], strict=True)) for c in found
    }
    left_out = [c.name for c in found if _is_identifier(c, [v for _, v in pairs[c.name] if v])]
    if set(strings) <= set(left_out):
        left_out.remove(longest)
        _warn(f"The only column of text is {longest!r}, which looks like an identifier.")
    if left_out:
        _warn(
            f"Left out {listed(left_out)}: such a column only identifies its row, so it tells "
            "nothing about a new one. To keep one of numbers, add 0.5 to it."
        )
    kept = [column for column in found if column.name not in left_out]
    texts = [column for column in kept if column.role == "text"]
    if not texts:
        wordiest = max((c for c in kept if c.role == "category"), key=_mean_length)
        texts = [wordiest._replace(role="text", categories=())]
    return texts + [column for column in kept if column.name not in {c.name for c in texts}]


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2, skip_file_prefixes=(str(Path(__file__).parents[2]),))


def _mean_length(column: Column) -> float:
    return sum(map(len, column.categories)) / len(column.categories)


def _by_values(name: str, cells: list[Any], values: list[Any]) -> Column:
    """`values` are the cells as categories, or None where they are neither text nor number."""
    counts = Counter(values)
    has_blanks, n_known = "" in counts, len(values) - counts[""]
    known = [value for value in counts if value != ""]
    first = next(cell for cell, value in zip(cells, values, strict=True) if value != "")
    vector = as_vector(first)
    if vector is not None and len(vector) and (None in counts or all(v[0] == "[" for v in known)):
        return Column(name, "vector", len(vector), (), has_blanks)
    if None in counts:
        raise TypeError(
            f"The column {name!r} holds {type(cells[values.index(None)]).__name__}, which is not "
            "text, a number or a vector of numbers. Convert it, or leave it out."
        )
    recurs = _ROWS_PER_CATEGORY * len(known) <= n_known
    numbers = [number for number in map(as_number, known) if number is not None]
    if len(numbers) == len(known):
        are_codes = recurs and all(each.is_integer() for each in numbers if math.isfinite(each))
        categories = sorted(counts) if are_codes else [""] * has_blanks
        return Column(name, "number", 1, tuple(categories), has_blanks)
    if recurs and sum(map(len, known)) <= _LONGEST_CATEGORY * len(known):
        return Column(name, "category", 0, tuple(sorted(counts)), has_blanks)
    # As text, numbers would tell almost nothing, so a column of nearly all numbers is refused.
    strays = [value for value in known if as_number(value) is None]
    n_numeric = len(numbers) + sum(bool(_AMOUNT.fullmatch(value)) for value in strays)
    if n_numeric >= _NEARLY_ALL * len(known) and not _NAME_OF_IDENTIFIER.search(name):
        raise ValueError(
            f"The column {name!r} looks like numbers, but row {values.index(strays[0])} has "
            f"{strays[0]!r:.40}. Make such cells plain numbers or blanks. If they are all codes, "
            "put a letter before each."
        )
    return Column(name, "text", may_be_absent=has_blanks)


def _is_identifier(column: Column, values: list[str]) -> bool:
    """`values` are those that are not missing, in the order of the rows."""
    n_distinct = len(set(values))
    are_distinct = n_distinct >= max(2, _NEARLY_ALL * len(values))
    is_named_so = are_distinct and bool(_NAME_OF_IDENTIFIER.search(column.name))
    if column.role == "number":
        numbers = np.array(list(map(as_number, values)), float)
        is_serial = _is_serial(numbers) and not _NAME_OF_QUANTITY.search(column.name)
        return bool((numbers == np.rint(numbers)).all()) and (is_named_so or is_serial)
    if column.role != "text" or not are_distinct or any(" " in each for each in values):
        return False
    # In T-00012 or a UUID, only the parts with digits vary.
    shapes = Counter(_CODE.sub("0", each) for each in values)
    are_codes = max(shapes.values()) >= _NEARLY_ALL * len(values)
    return are_codes or (is_named_so and all(map(str.isascii, values)))


def _is_serial(numbers: FloatArray) -> bool:
    """Whether whole numbers were handed out in turn, as prices and counts are not."""
    if len(numbers) < _ENOUGH_ROWS or not np.isfinite(numbers).all():
        return False
    steps, gaps = np.diff(numbers), np.diff(np.sort(numbers))
    if max((steps > 0).mean(), (steps < 0).mean()) >= _NEARLY_ALL:
        return True
    # Of independent draws, about one pair is equal for every two that are neighbours.
    n_neighbours = np.count_nonzero(gaps == np.gcd.reduce(gaps.clip(0, 2**53).astype(np.int64)))
    n_ties = np.count_nonzero(gaps == 0)
    return bool(n_neighbours >= _ENOUGH_ROWS and n_ties <= (1 - _NEARLY_ALL) * n_neighbours)


def listed(names: Any) -> str:
    shown = list(names)
    return ", ".join(map(repr, shown[:12])) + (", ..." if len(shown) > 12 else "")
