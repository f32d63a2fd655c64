"""JSON Lines, and a JSON array of objects or of rows, which an object may wrap."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from termweight.io.readers.grids import typed_grid
from termweight.io.readers.records import SAMPLE_RECORDS, Request, take_sample
from termweight.io.readers.source import Source
from termweight.io.readers.tables import (
    FileColumn,
    FileTable,
    NumberedCells,
    as_columns,
    choose_sheet,
    plain,
    purpose,
)

MAX_JSON_CHARACTERS = 200_000_000

_DECODER = json.JSONDecoder()
_FIX = 'A record is an object such as {"text": "...", "label": "..."}, on a line or in an array.'


def json_table(source: Source, request: Request, format: str) -> FileTable:
    array = None if _has_lines(source, request, format) else _array(source, request)
    if array and isinstance(array[0], str):
        array = [{"text": each} for each in array]
    if array and isinstance(array[0], list):
        return typed_grid(source, request, array, "json", "a JSON array")

    def objects(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        values = ((k, _parse(source, x, k)) for k, x in enumerate(lines, 1) if x.strip())
        for number, value in values if array is None else enumerate(array, 1):
            if not isinstance(value, dict):
                raise source.error(f"this is not a JSON object. {_FIX}", number, unit)
            # In Prodigy's files, these answers mean that the label is not true of the text.
            is_refused = value.get("answer") in ("reject", "ignore")
            if is_refused and checks_answers and not value.keys().isdisjoint(("label", "accept")):
                problem = f"its answer is {value['answer']!r}. Keep only the accepted records."
                raise source.error(problem, number, unit)
            yield number, value

    checks_answers = request.labelled and "answer" not in request.label + request.default_label
    unit = "line" if array is None else "record"
    sample = objects(take_sample(source.preview(), len) if array is None else ())
    first = [each for _, each in islice(sample, SAMPLE_RECORDS)]
    keys = list(islice(dict.fromkeys(key for each in first for key in each), 1000))

    def cells(used: list[FileColumn]) -> NumberedCells:
        names = [keys[column.index] for column in used]
        for number, each in objects(source.lines() if array is None else ()):
            yield number, list(map(each.get, names))

    columns = as_columns(keys, [list(map(each.get, keys)) for each in first])
    kind = ("jsonl", "JSON Lines") if array is None else ("json", "a JSON array")
    return FileTable(*kind, columns, cells, unit)


def _has_lines(source: Source, request: Request, format: str) -> bool:
    """Whether the first line is a whole record, and not the start of an array or its wrapper."""
    first = source.first_line().lstrip()
    if format == "jsonl" or not first.startswith("{"):
        return not first.startswith("[")
    with suppress(ValueError, RecursionError):
        n_lines = len(list(islice(filter(str.strip, source.preview(cut=True)), 2)))
        return not _wrapped(json.loads(first), request) or n_lines > 1
    return False


def _wrapped(value: dict[str, Any], request: Request) -> dict[str, list[Any]]:
    """The arrays of records in an object that has no text of its own."""
    if any(
        purpose(k) == "text" and k != "description" and type(v) is str for k, v in value.items()
    ):
        return {}
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list):  # pandas' orient="split"
        names = [str(name) for name in names if not isinstance(name, dict)]
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            if len(set(names)) < len(names):
                return {"data": [names, *rows]}  # An object could not hold a name twice.
            return {"data": [dict(zip(names, row, strict=True)) for row in rows]}
    lists = {k: v for k, v in value.items() if isinstance(v, list) and v}
    arrays = {k: v for k, v in lists.items() if isinstance(v[0], dict | list)}
    parts = [each for each in value.values() if isinstance(each, dict) and each]
    arrays = arrays or next(filter(None, (_wrapped(each, request) for each in parts)), {})
    if not 0 < len(parts) == len(value):
        return arrays
    keys = dict.fromkeys(key for each in parts for key in each)
    outer, inner = _signs_of_names(value, request), _signs_of_names(keys, request)
    if outer[0] and inner[0] and (arrays or outer == inner):
        return arrays
    if inner > outer:  # pandas' orient="index"
        return {"rows": parts}
    return {"rows": [{name: each.get(key) for name, each in value.items()} for key in keys]}


def _signs_of_names(keys: Collection[str], request: Request) -> tuple[bool, bool, bool]:
    """Three signs that the keys name columns and not rows, the strongest first."""
    known = "text", "label", *request.text, *request.label, *request.default_text
    return (
        not all(map(str.isdecimal, keys)),
        not {plain(name) for name in known if not name.isdecimal()}.isdisjoint(map(plain, keys)),
        any(purpose(key) == "text" and not key[-1].isdecimal() for key in keys),
    )


def _array(source: Source, request: Request) -> list[Any]:
    limit = f"at most {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines."
    value = _parse(source, source.read(MAX_JSON_CHARACTERS, f"a JSON array may have {limit}"), 1)
    if not isinstance(value, dict) or not (arrays := _wrapped(value, request)):
        return value if isinstance(value, list) else [value]
    return arrays[choose_sheet(source, list(arrays), request.sheet)]


def _parse(source: Source, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "a value is too large or too deeply nested")
        line += text.rstrip().count("\n", 0, getattr(error, "pos", 0))
        raise source.error(f"this is not valid JSON ({reason}). {_FIX}", line) from None
