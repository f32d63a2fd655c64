"""Choosing the text and label columns of a table, from their names and a sample of their cells."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import attrs

from termweight.io.readers.labels import is_flag, is_flag_mapping
from termweight.io.readers.records import Request

# A run with a letter in it, or two characters of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_][^\s\u0e00-\u0eff\u3040-\u9fff]*")
_WORD_OF_NAME = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}")
_ROLES = {
    "text": "abstract article body comment content description doc document message narrative "
    "msg post query question review sentence sms text tweet utterance",
    "label": "categories category class classes emotion genre intent label polarity sentiment "
    "tag target topic y",
    "bookkeeping": "date file filename fold guid id idx index key no number partition path row "
    "set split subset time timestamp uid unnamed url uuid",
}
ROLE_OF_WORD = {w + s: role for role in _ROLES for w in _ROLES[role].split() for s in ("", "s")}


def plain(name: str) -> str:
    """A name without its case, or the spaces and marks around it."""
    return name.strip().strip("\ufeff\"'#").strip().casefold()


def role(name: str) -> str | None:
    """Text, label or bookkeeping, by a name's last word: `review_text`, `userId`."""
    roles = [ROLE_OF_WORD.get(word.casefold()) for word in _WORD_OF_NAME.findall(name)] or [None]
    return "label" if roles == ["label", "bookkeeping"] else roles[-1]  # `Class Index`


def count_words(cell: Any) -> int:
    """Roughly how many words a cell starts with: enough to tell a name from a sentence."""
    return len(_WORD.findall(cell, 0, 200)) if isinstance(cell, str) else 0


@attrs.frozen(eq=False, slots=False)
class Column:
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


def as_columns(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Column]:
    columns = []
    for index, (name, *cells) in enumerate(zip_longest(names, *rows, fillvalue="")):
        filled = [cell for cell in cells if cell not in (None, "")]
        columns.append(Column(index, name.strip(), filled, 2 * len(filled) >= len(rows)))
    return columns


def choose_columns(columns: list[Column], request: Request) -> tuple[list[Column], ...]:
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
        is_stand_in = request.default_label and not any(role(c.name) for c in labels)
        if request.labelled == "optional" and (is_stand_in or not any(c.cells for c in labels)):
            return texts, [], extra
        _only(labels, "label")
    return texts, labels if request.labelled else [], extra


def matches(columns: list[Column], name: str) -> list[Column]:
    return (
        [column for column in columns if str(column.index + 1) == name]
        or [column for column in columns if column.name == name]
        or [column for column in columns if plain(column.name) == plain(name)]
    )


def _all_of(columns: list[Column], names: Sequence[str]) -> list[Column]:
    found = [matches(columns, name) for name in names]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def _find(columns: list[Column], name: str, option: str) -> Column:
    if not (found := matches(columns, name)):
        raise LookupError(f"{option} {name!r} is not a column's name, or its number from 1.")
    if len(found) > 1:
        raise LookupError(f"several columns are named {name!r}. Give {option} a number.")
    return found[0]


def _only(candidates: list[Column], what: str) -> list[Column]:
    if len(candidates) == 1:
        return candidates
    fix = f"Name or number it with --{what}"
    if what == "text" or sum(all(map(is_flag, c.cells)) for c in candidates) > 1:
        fix += f", or repeat --{what} for each of several {'0/1 ' * (what == 'label')}columns"
    raise LookupError(f"it is not obvious which column holds the {what}. {fix}.")


def _text_candidates(columns: list[Column]) -> list[Column]:
    if exact := [column for column in columns if plain(column.name) == "text"]:
        return exact
    columns = [column for column in columns if role(column.name) in ("text", None)]
    wordy = [c for c in columns if c.words and (c.name or c.is_mostly_filled)]
    # Labels may have several words too, but they vary less than texts do.
    most_distinct = max((column.n_distinct for column in wordy), default=0)
    varied = [c for c in wordy if not c.repeats or c.n_distinct == most_distinct]
    named = [c for c in columns if role(c.name) and (c.words or not c.cells)]
    return (
        [c for c in columns if c in named or (c in varied and c.words >= 3)]
        or [column for column in varied if column.words > 1]
        or [c for c in wordy if c.words > 1 and 2 * c.n_distinct > len(c.cells) > 5]
        or varied
    )


def _label_candidates(columns: list[Column]) -> list[Column]:
    unnamed = [c for c in columns if c.cells and c.is_mostly_filled and not role(c.name)]
    unnamed = [column for column in unnamed if not _DATE.match(str(column.cells[0]))]
    return (
        [column for column in columns if plain(column.name) in ("label", "labels")]
        or [column for column in columns if role(column.name) == "label"]
        or [column for column in unnamed if is_flag_mapping(column.cells[0])]
        or [c for c in unnamed if c.repeats or isinstance(c.cells[0], list) or _are_few_names(c)]
    )


def _are_few_names(column: Column) -> bool:
    """A few labels need not repeat, but then they must not look like ids or sentences."""
    return len(column.cells) <= 20 and column.words < 3 and not re.search(r"\d", str(column.cells))
