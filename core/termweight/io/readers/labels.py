"""From label cells to the names of classes."""

import ast
import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from termweight.io.readers.records import Label

FASTTEXT_PREFIX = "__label__"
# The most distinct labels to cache. A file can have as many combinations of classes as rows.
MOST_REMEMBERED = 100_000

_FLAGS = dict.fromkeys(("", "0", "0.0", "false", "no"), False)
_FLAGS |= dict.fromkeys(("1", "1.0", "true", "yes"), True)
# NumPy prints a list without commas, which Python would read as one string.
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\d.]+)(\s+(?=['"\d]))?""")
# The types that NumPy, Python and R name when they print a value.
_TYPE = re.compile(r"np\.(str_|u?int\d+|float\d+)(?=\()|^frozenset(?=\()|^c(?=\([\"\d])")
_NUMBER = re.compile(r"[-+]?(\d+|\d*[.,]\d+|\d(\.\d+)?[eE]-\d+)")
_FILL_IN = "Fill it in, or remove the row. For cells of several labels, pass --label-separator."
_KEEP_WHOLE = "If these are the names of classes, pass --label-separator ''."


def is_flag(cell: Any) -> bool:
    return str(cell).strip().lower() in _FLAGS


def is_flag_mapping(cell: Any) -> bool:
    return isinstance(cell, dict) and bool(cell) and all(map(is_flag, cell.values()))


def decode_cell(cell: Any, separator: str | None) -> Any:
    """The list or mapping that a string spells, as JSON, Python or R writes it. Else the cell."""
    if not isinstance(cell, str) or separator == "":
        return cell
    text = _TYPE.sub("", cell.strip())
    if text[:1] + text[-1:] in ("[]", "{}", "()") or text == "set()":
        python = _ITEM.sub(lambda item: item[1] + ("," if item[2] else ""), text)
        for load, spelling in (json.loads, text), (ast.literal_eval, python):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(value := load(spelling), list | tuple | set | dict):
                    return value if isinstance(value, dict) else list(value)
    return split_labels(cell, separator) if separator else cell


def split_labels(cell: str, separator: str) -> list[str]:
    parts = [part.strip().removeprefix(FASTTEXT_PREFIX) for part in cell.split(separator)]
    if "," in separator and cell[:1] in "[{":  # A list without quotes, such as `[a, b]`.
        parts = [_unbracketed(part.strip()) for part in _unbracketed(cell).split(separator)]
    return list(filter(None, parts))


def _unbracketed(cell: str) -> str:
    return cell[1:-1] if re.fullmatch(r"\[[^][]*]|{[^{}]*}", cell) else cell


def as_label(separator: str | None, multilabel: bool, where: object, cell: Any) -> Label:
    """The label in a cell that holds one name, a list, or a mapping from class to 0 or 1."""
    cell = [] if multilabel and cell is None else decode_cell(cell, separator)
    if isinstance(cell, dict) and not any(isinstance(v, list | dict) for v in cell.values()):
        if wrong := [name for name, flag in cell.items() if flag is not None and not is_flag(flag)]:
            raise ValueError(f"{wrong[0]!r} must be 0 or 1 in {str(cell)[:80]}.")
        cell = [name for name, flag in cell.items() if _FLAGS.get(str(flag).strip().lower())]
    names = frozenset(_name(each, where) for each in (cell if isinstance(cell, list) else [cell]))
    if len(names) != 1 and not multilabel:
        raise ValueError("this record has a list of labels, but the first ones have none.")
    return names if multilabel else min(names)


def _name(cell: Any, where: object) -> str:
    if isinstance(cell, str | bool):
        if name := cell.strip() if isinstance(cell, str) else str(cell).lower():
            return name
        raise ValueError(f"the label in {where} is empty. {_FILL_IN}")
    if isinstance(cell, int) or (isinstance(cell, float) and cell.is_integer()):
        return str(int(cell))
    raise ValueError(f"the label {is_not('a string, a whole number or a boolean', cell)}")


def is_not(expected: str, cell: Any) -> str:
    if cell is None or cell != cell:
        return "is missing. Fill it in, or remove the record."
    return f"must be {expected}, not {'the object ' * isinstance(cell, dict)}{repr(cell)[:80]}."


def class_names(labels: Iterable[Label]) -> Iterator[str]:
    """Each class, once for every label that has it."""
    return (name for each in labels for name in ([each] if isinstance(each, str) else each))


def label_problem(labels: Collection[Any], separator: str | None) -> str | None:
    """Why a file's labels are probably not the classes that its author meant, if they are not."""
    if separator == "":
        return None
    names = set(class_names(labels))
    spellings = {*names, *map(_unbracketed, names)}
    # A separator that has split no cell may be the wrong one.
    is_split = separator and any(not isinstance(each, str) and len(each) > 1 for each in labels)
    for mark in "" if is_split else ",;|\n#/+:& ":
        if joined := _joined(spellings, mark):
            return (
                f"the label {min(joined)[:80]!r} looks like several. To split such cells, pass "
                f"--label-separator {mark!r}. {_KEEP_WHOLE}"
            )
    numbers = {n: float(n.replace(",", ".")) for n in sorted(names) if _NUMBER.fullmatch(n)}
    if len(numbers) == len(names) and (fractions := [n for n in numbers if numbers[n] % 1]):
        fix = "Round them" + ", or split them with --label-separator ','" * ("," in fractions[0])
        return f"the labels are fractions such as {fractions[0]}. {fix}. {_KEEP_WHOLE}"
    spelling: dict[float, str] = {}
    for name, value in numbers.items():
        if (other := spelling.setdefault(value, name)) != name and re.search(r"\.0+$", name):
            return f"the labels {other} and {name} are one number. Respell one. {_KEEP_WHOLE}"
    return None


def warn_of_respellings(labels: Collection[Any]) -> None:
    """Such labels may be meant as two classes, so they are kept apart."""
    spelling: dict[str, str] = {}
    for name in sorted(set(class_names(labels))):
        plain = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
        if (other := spelling.setdefault(plain, name)) != name:
            warnings.warn(
                f"The labels {other!r} and {name!r} are separate classes, but differ only in case, "
                "in Unicode form or by a full stop. If they are one class, respell one.",
                stacklevel=2,
            )
            return


def _joined(names: Collection[str], mark: str) -> list[str]:
    """The labels that `mark` splits into others."""
    parts = {name: split_labels(name, mark) for name in names if mark in name}
    parts = {name: each for name, each in parts.items() if len(each) > 1 or mark in ",;|"}
    if mark not in ",;|\n#":  # These are common inside a name, as in `very good` beside `good`.
        joined = [name for name in parts if sum(part in names for part in parts[name]) > 1]
        return joined if 4 * len(joined) >= len(parts) else []
    n_cells = Counter(part for each in parts.values() for part in set(each))
    return [
        name
        for name, each in parts.items()
        if any(p in names for p in each) and all(p in names or n_cells[p] > 1 for p in each)
    ]
