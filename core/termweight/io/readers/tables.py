"""Records from a table of any format.

The text and label columns are chosen from the columns' names and a sample of their cells.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from itertools import zip_longest
from typing import Any, NamedTuple

import attrs

from termweight.io.readers.labels import (
    MOST_REMEMBERED,
    as_label,
    decode_cell,
    is_flag,
    is_flag_mapping,
    is_not,
    label_problem,
    warn_of_respellings,
)
from termweight.io.readers.records import CorpusFile, Label, Record, Request
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, NO_DOCUMENTS, TOO_LONG, Source

# A run with a letter in it, or two characters of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_][^\s\u0e00-\u0eff\u3040-\u9fff]*")
_WORD_OF_NAME = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}")
_PURPOSES = {
    "text": "abstract article body comment content description doc document message narrative "
    "msg post query question review sentence sms text tweet utterance",
    "label": "categories category class classes emotion genre intent label polarity sentiment "
    "tag target topic y",
    "bookkeeping": "date file filename fold guid id idx index key no number partition path row "
    "set split subset time timestamp uid unnamed url uuid",
}
PURPOSE_OF_WORD = {
    word + s: key for key, words in _PURPOSES.items() for word in words.split() for s in ("", "s")
}

type NumberedCells = Iterator[tuple[int, Sequence[Any]]]

_INDICATORS = "equal-length lists of 0 and 1, which look like indicators. List the labels instead."
_TOTAL = "this row has no text, and no other has its label. It looks like a title or a total."


def plain(name: str) -> str:
    """A name without its case, or the spaces and marks around it."""
    return name.strip().strip("\ufeff\"'#").strip().casefold()


def purpose(name: str) -> str | None:
    """Text, label or bookkeeping, by a name's last word: `review_text`, `userId`."""
    purposes = [PURPOSE_OF_WORD.get(word.casefold()) for word in _WORD_OF_NAME.findall(name)] or [
        None
    ]
    return "label" if purposes == ["label", "bookkeeping"] else purposes[-1]  # `Class Index`


def count_words(cell: Any) -> int:
    """Roughly how many words a cell starts with: enough to tell a name from a sentence."""
    return len(_WORD.findall(cell, 0, 200)) if isinstance(cell, str) else 0


@attrs.frozen(eq=False, slots=False)
class FileColumn:
    """A column, counted from 0, and the cells of the sample that are not empty."""

    index: int
    name: str
    cells: list[Any]
    is_mostly_filled: bool

    def __str__(self) -> str:
        return f"column {self.index + 1}" + (f" {self.name[:40]!r}" if self.name else "")

    @cached_property
    def words(self) -> float:
        return sum(map(count_words, self.cells[:100])) / (len(self.cells[:100]) or 1)

    @cached_property
    def n_distinct(self) -> int:
        return len(set(map(str, self.cells)))

    @property
    def repeats(self) -> bool:
        n_cells = len(self.cells)
        return self.n_distinct < n_cells if n_cells <= 20 else 2 * self.n_distinct <= n_cells


def as_columns(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[FileColumn]:
    columns = []
    for index, (name, *cells) in enumerate(zip_longest(names, *rows, fillvalue="")):
        filled = [cell for cell in cells if cell not in (None, "")]
        columns.append(FileColumn(index, name.strip(), filled, 2 * len(filled) >= len(rows)))
    return columns


def choose_columns(columns: list[FileColumn], request: Request) -> tuple[list[FileColumn], ...]:
    """The text, label and extra columns. A LookupError says why they are not clear."""
    texts, labels, extra = (
        [_find(columns, name, option) for name in names]
        for names, option in zip(request[:3], ("--text", "--label", "the column"), strict=True)
    )
    if twice := [each for each in texts + labels if (texts + labels).count(each) > 1]:
        raise LookupError(f"two options both name {twice[0]}.")
    others = [column for column in columns if column not in labels]
    if not texts:
        default, candidates = _all_of(others, request.default_text), _text_candidates(others)
        # A number may stand for another column here, if this file has no labels.
        is_doubtful = len(default) == 1 and not default[0].name and default[0] not in candidates
        texts = default if default and not is_doubtful else _only(default + candidates, "text")
    labels = labels or _all_of([c for c in columns if c not in texts], request.default_label)
    if request.labelled and not labels:
        labels = _label_candidates([c for c in columns if c not in texts + extra])
        # A test file may lack its training file's labels, but have another column that repeats.
        is_stand_in = request.default_label and not any(purpose(c.name) for c in labels)
        if request.labelled == "optional" and (is_stand_in or not any(c.cells for c in labels)):
            return texts, [], extra
        _only(labels, "label")
    return texts, labels if request.labelled else [], extra


def matches(columns: list[FileColumn], name: str) -> list[FileColumn]:
    return (
        [column for column in columns if str(column.index + 1) == name]
        or [column for column in columns if column.name == name]
        or [column for column in columns if plain(column.name) == plain(name)]
    )


def _all_of(columns: list[FileColumn], names: Sequence[str]) -> list[FileColumn]:
    found = [matches(columns, name) for name in names]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def _find(columns: list[FileColumn], name: str, option: str) -> FileColumn:
    if not (found := matches(columns, name)):
        raise LookupError(f"{option} {name!r} is not a column's name, or its number from 1.")
    if len(found) > 1:
        raise LookupError(f"several columns are named {name!r}. Give {option} a number.")
    return found[0]


def _only(candidates: list[FileColumn], what: str) -> list[FileColumn]:
    if len(candidates) == 1:
        return candidates
    fix = f"Name or number it with --{what}"
    if what == "text" or sum(all(map(is_flag, c.cells)) for c in candidates) > 1:
        fix += f", or repeat --{what} for each of several {'0/1 ' * (what == 'label')}columns"
    raise LookupError(f"it is not obvious which column holds the {what}. {fix}.")


def _text_candidates(columns: list[FileColumn]) -> list[FileColumn]:
    if exact := [column for column in columns if plain(column.name) == "text"]:
        return exact
    columns = [column for column in columns if purpose(column.name) in ("text", None)]
    wordy = [c for c in columns if c.words and (c.name or c.is_mostly_filled)]
    # Labels may have several words too, but they vary less than texts do.
    most_distinct = max((column.n_distinct for column in wordy), default=0)
    varied = [c for c in wordy if not c.repeats or c.n_distinct == most_distinct]
    named = [c for c in columns if purpose(c.name) and (c.words or not c.cells)]
    return (
        [c for c in columns if c in named or (c in varied and c.words >= 3)]
        or [column for column in varied if column.words > 1]
        or [c for c in wordy if c.words > 1 and 2 * c.n_distinct > len(c.cells) > 5]
        or varied
    )


def _label_candidates(columns: list[FileColumn]) -> list[FileColumn]:
    unnamed = [c for c in columns if c.cells and c.is_mostly_filled and not purpose(c.name)]
    unnamed = [column for column in unnamed if not _DATE.match(str(column.cells[0]))]
    return (
        [column for column in columns if plain(column.name) in ("label", "labels")]
        or [column for column in columns if purpose(column.name) == "label"]
        or [column for column in unnamed if is_flag_mapping(column.cells[0])]
        or [c for c in unnamed if c.repeats or isinstance(c.cells[0], list) or _are_few_names(c)]
    )


def _are_few_names(column: FileColumn) -> bool:
    """A few labels need not repeat, but then they must not look like ids or sentences."""
    return len(column.cells) <= 20 and column.words < 3 and not re.search(r"\d", str(column.cells))


class FileTable(NamedTuple):
    """`rows(columns)` gives each record's line or row number, and its cells in those columns.

    If `rows` spells every cell as a string, `value(number, column)` gives one with its own type.
    """

    format: str
    description: str
    columns: list[FileColumn]
    rows: Callable[[list[FileColumn]], NumberedCells]
    unit: str = "line"
    value: Callable[[int, FileColumn], Any] | None = None


def open_table(source: Source, table: FileTable, request: Request) -> CorpusFile:
    if not table.columns or (request.labelled and not any(c.cells for c in table.columns)):
        raise source.error(NO_DOCUMENTS)
    try:
        texts, labels, extra = choose_columns(table.columns, request)
    except LookupError as error:
        listing = _phrase(table.columns, 30, _with_example)
        raise source.error(f"{error} The columns are: {listing}.") from None
    used, separator = texts + extra + labels, request.label_separator
    label_at, classes = len(texts + extra), [c.name or str(c.index + 1) for c in labels]

    def records(multilabel: bool) -> Iterator[Record]:
        read_label = partial(as_label, separator, multilabel, _phrase(labels))
        read_string = lru_cache(MOST_REMEMBERED)(read_label)
        sizes: dict[Label | None, int] = defaultdict(int)
        textless: list[tuple[int, int, Label | None]] = []
        label, n_records = None, 0
        for n_records, (number, cells) in enumerate(table.rows(used), 1):
            text, cell = cells[0], cells[-1]
            try:
                if len(labels) > 1:
                    label = read_label(dict(zip(classes, cells[label_at:], strict=True)))
                elif labels:
                    label = read_string(cell) if type(cell) is str else read_label(cell)
                if extra and table.value:
                    cells = [*cells[: len(texts)], *(table.value(number, c) for c in extra)]
                if label_at > 1 or type(text) is not str or len(text) > MAX_RECORD_CHARACTERS:
                    text, cells = _join_texts(texts, cells[:label_at])
            except ValueError as error:
                raise source.error(str(error), number, table.unit) from None
            if not multilabel or len(sizes) < MOST_REMEMBERED:
                sizes[label] += 1
            if not text.strip() and not multilabel:
                textless[1:] = [(n_records, number, label)]  # The first and the latest.
            yield text, label, cells
        for position, number, label in textless if table.format in ("csv", "tsv", "excel") else ():
            if n_records > 3 and position in (1, n_records) and sizes[label] == 1:
                raise source.error(_TOTAL, number, table.unit)
        if len(labels) == 1 and (problem := label_problem(sizes, separator)):
            raise source.error(problem)
        warn_of_respellings(sizes if labels else ())

    sample = [decode_cell(cell, separator) for column in labels[:1] for cell in column.cells]
    lengths = {len(cell) if isinstance(cell, list) else 0 for cell in sample}
    if len(lengths) == 1 and min(lengths) > 1 and all(x in (0, 1) for c in sample for x in c):
        raise source.error(f"{labels[0]} holds {_INDICATORS}")
    may_have_several = len(labels) > 1 or any(isinstance(cell, list | dict) for cell in sample)
    multilabel = may_have_several and any(len(each[1] or ()) != 1 for each in records(True))
    description = f"{table.description}; text from {_phrase(texts)}"
    description += f", labels from {_phrase(labels)}" if labels else ""
    if unread := [c for c in table.columns if c not in used and (c.name or c.cells)]:
        description += f"; not read: {_phrase(unread)}"
    taken = _names(texts, table.columns), _names(labels, table.columns), request.extra
    read = partial(records, multilabel)
    return CorpusFile(read, table.format, description, bool(labels), multilabel, *taken)


def choose_sheet(source: Source, names: list[str], wanted: str | None) -> str:
    """One of the tables in a file: by its name or its number from 1, or else the only one."""
    numbered = {str(k): name for k, name in enumerate(names, 1)} | {name: name for name in names}
    if wanted in numbered or (wanted is None and len(names) == 1):
        return numbered[wanted] if wanted else names[0]
    raise source.error(f"choose one of its tables with --sheet: {', '.join(map(repr, names))}.")


def _names(columns: list[FileColumn], among: list[FileColumn]) -> tuple[str, ...]:
    """A column goes by its number if its name is empty, shared, or would be taken for a number."""
    own = [c for c in columns if matches(among, c.name) == [c] and c.name]
    return tuple(c.name if c in own else str(c.index + 1) for c in columns)


def _join_texts(texts: list[FileColumn], cells: Sequence[Any]) -> tuple[str, list[Any]]:
    """The document, and the text cells followed by the extra ones. One of several may be null."""
    parts = ["" if cell is None and len(texts) > 1 else cell for cell in cells[: len(texts)]]
    for column, part in zip(texts, parts, strict=True):
        if not isinstance(part, str):
            raise ValueError(f"the text in {column} {is_not('a string', part)}")
    if len(text := "\n".join(parts)) > MAX_RECORD_CHARACTERS:
        raise ValueError(TOO_LONG)
    return text, parts + list(map(_in_json_types, cells[len(texts) :]))


def _in_json_types(cell: Any) -> Any:
    """The cell in JSON's types."""
    if cell is None or isinstance(cell, str | int | float):
        return cell
    return json.loads(json.dumps(cell, default=_number_or_string))


def _number_or_string(value: object) -> Any:
    if isinstance(value, Decimal):
        return json.loads(str(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _phrase(
    columns: list[FileColumn], most: int = 3, show: Callable[[FileColumn], str] = str
) -> str:
    more = f" and {len(columns) - most} more" if len(columns) > most else ""
    return ", ".join(map(show, columns[:most])) + more


def _with_example(column: FileColumn) -> str:
    example = f"such as {str(column.cells[0])[:30]!r}" if column.cells else "empty"
    return f"{column} ({example})".removeprefix("column ")
