"""Giving each column of a frame its role, from its values at the fit and not from its dtype."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from termweight._support.arrays import FloatArray
from termweight.models.cells import as_category, as_number, as_vector, read_numbers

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
_CODE = re.compile(r"[A-Za-z]*[0-9][A-Za-z0-9]*")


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
        raise ValueError(f"The frame has no column of text among {listed(frame)}.")
    # Copies of a document may share their identifier, so each pair counts once.
    longest = max(strings, key=lambda name: sum(len(each or "") for each in set(values[name])))
    pairs = {
        c.name: dict.fromkeys(zip(values[longest], values[c.name], strict=True)) for c in found
    }
    left_out = [c.name for c in found if _is_identifier(c, [v for _, v in pairs[c.name] if v])]
    if set(strings) <= set(left_out):
        left_out.remove(longest)
    if left_out:
        warnings.warn(
            f"Left out {listed(left_out)}: such a column only identifies its row, so it tells "
            "nothing about a new one.",
            stacklevel=2,
        )
    kept = [column for column in found if column.name not in left_out]
    texts = [column for column in kept if column.role == "text"]
    if not texts:
        wordiest = max((c for c in kept if c.role == "category"), key=_mean_length)
        texts = [wordiest._replace(role="text", categories=())]
    return texts + [column for column in kept if column.name not in {c.name for c in texts}]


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
    if len(numbers) >= _NEARLY_ALL * len(known) and not _NAME_OF_IDENTIFIER.search(name):
        read_numbers(name, cells)  # Its error names the stray cell. As text, they would be lost.
    return Column(name, "text", may_be_absent=has_blanks)


def _is_identifier(column: Column, values: list[str]) -> bool:
    """`values` are those that are not missing, in the order of the rows."""
    n_distinct = len(set(values))
    are_distinct = n_distinct >= max(2, _NEARLY_ALL * len(values))
    is_named_so = are_distinct and bool(_NAME_OF_IDENTIFIER.search(column.name))
    if column.role == "number":
        numbers = np.array(list(map(as_number, values)), float)
        return bool((numbers == np.rint(numbers)).all()) and (is_named_so or _is_serial(numbers))
    if column.role != "text" or not are_distinct or any(" " in each for each in values):
        return False
    # In T-00012 or a UUID, only the parts with digits vary.
    shapes = {_CODE.sub("0", each) for each in values}
    are_codes = len(shapes) <= max(1, (1 - _NEARLY_ALL) * n_distinct)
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
