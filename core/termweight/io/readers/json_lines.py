"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from termweight.io.readers.columns import as_columns, choose_columns
from termweight.io.readers.records import Corpus, Request, take_sample
from termweight.io.readers.source import Source
from termweight.io.readers.typed import Cells, typed_corpus

_MOST_KEYS = 1000
_FIX = 'JSON Lines has one whole object on each line, such as {"text": "...", "label": "..."}.'


def open_json_lines(source: Source, request: Request) -> Corpus:
    first = [each for _, each in _objects(source, take_sample(source.preview(), len))]
    keys = list(islice(dict.fromkeys(key for each in first for key in each), _MOST_KEYS))
    rows = [[each.get(key) for key in keys] for each in first]
    choice = choose_columns(source, as_columns(keys, rows), request)
    text_key = keys[choice.text.index]
    label_key = keys[choice.label.index] if choice.label else None

    def cells() -> Cells:
        for number, each in _objects(source, source.lines()):
            yield number, each.get(text_key), each.get(label_key)

    return typed_corpus(source, choice, cells, "jsonl", "JSON Lines", "line")


def _objects(source: Source, lines: Iterable[str]) -> Iterator[tuple[int, dict[Any, Any]]]:
    decode = json.JSONDecoder().decode
    for number, line in enumerate(lines, 1):
        try:
            value = decode(line)
        except (ValueError, RecursionError) as error:
            if not line.strip():
                continue
            reason = getattr(error, "msg", "a value is too large or too deeply nested")
            raise source.error(f"this is not valid JSON ({reason}). {_FIX}", number) from None
        if not isinstance(value, dict):
            raise source.error(f"this is not a JSON object. {_FIX}", number)
        yield number, value
