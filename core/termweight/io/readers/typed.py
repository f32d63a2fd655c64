"""Records from cells that have types, as those of JSON and Parquet do."""

from collections.abc import Callable, Iterator
from typing import Any

from termweight.io.readers.columns import Choice, Column
from termweight.io.readers.records import Corpus, Label, Record
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, Source

Cells = Iterator[tuple[int, Any, Any]]


def typed_corpus(
    source: Source, choice: Choice, read: Callable[[], Cells], format: str, title: str, unit: str
) -> Corpus:
    """Check the cells `(number, text, label)` that `read` gives, and spell labels as strings."""
    multilabel = False
    if choice.label and any(isinstance(cell, list) for cell in choice.label.cells):
        _refuse_indicators(source, choice.label)
        multilabel = any(isinstance(cell, list) and len(cell) != 1 for _, _, cell in read())

    def records() -> Iterator[Record]:
        for number, text, label in read():
            try:
                if not isinstance(text, str):
                    raise ValueError(f"the text in {choice.text} {_is_not('a string', text)}")
                if len(text) > MAX_RECORD_CHARACTERS:
                    raise ValueError(f"{TOO_LONG}. Split the document.")
                record = text, _label(label, multilabel) if choice.label else None
            except ValueError as error:
                raise source.error(str(error), number, unit) from None
            yield record

    description = f"{title}; {choice.description}"
    return Corpus(records, format, description, choice.label is not None, multilabel)


def _label(cell: Any, multilabel: bool) -> Label:
    if not isinstance(cell, list):
        return frozenset([_class_name(cell)]) if multilabel else _class_name(cell)
    if multilabel:
        return frozenset(map(_class_name, cell))
    if len(cell) != 1:
        raise ValueError(
            f"this record has a list of {len(cell)} labels, but the first ones have no lists. "
            "Give every record a list."
        )
    return _class_name(cell[0])


def _class_name(cell: Any) -> str:
    if isinstance(cell, str) and (name := cell.strip()):
        return name
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, int) or (isinstance(cell, float) and cell.is_integer()):
        return str(int(cell))
    raise ValueError(f"the label {_is_not('a string, a whole number or a boolean', cell)}")


def _is_not(expected: str, cell: Any) -> str:
    if cell is None or cell != cell or (isinstance(cell, str) and not cell.strip()):
        return "is missing. Fill it in, or remove the record."
    return f"must be {expected}, not {repr(cell)[:40]}."


def _refuse_indicators(source: Source, column: Column) -> None:
    lengths = {len(cell) if isinstance(cell, list) else 0 for cell in column.cells}
    same_length = len(lengths) == 1 and lengths.pop() > 1
    if same_length and all(each in (0, 1) for cell in column.cells for each in cell):
        raise source.error(
            f"{column} holds equal-length lists of 0 and 1, which look like indicators. "
            "List the names or numbers of each document's labels instead."
        )
