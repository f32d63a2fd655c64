"""What a reader is asked for, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

import attrs

from termweight.io.readers.source import Source

type Label = str | frozenset[str]
type Batch = tuple[list[str], list[Label] | None]
type Labelled = bool | Literal["optional"]
# The text, the label, and the cells of the text columns and of the extra columns.
type Record = tuple[str, Label | None, Sequence[Any]]

SAMPLE_RECORDS = 1000
_BATCH_CHARACTERS = 4_000_000


class Request(NamedTuple):
    """The caller's choices; see `open_corpus`."""

    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    default_text: tuple[str, ...] = ()
    default_label: tuple[str, ...] = ()
    labelled: Labelled = False
    header: bool | None = None
    label_separator: str | None = None
    sheet: str | None = None
    keep_empty_rows: bool = False

    @property
    def describes_table(self) -> bool:
        return bool(self.text or self.label or self.extra) or self.header is not None


class Columns(NamedTuple):
    """Records by column: texts, labels or None, each text column apart, and the extra columns."""

    texts: list[str]
    labels: list[Label] | None
    text_columns: dict[str, list[str]]
    extra: dict[str, list[Any]]


@attrs.frozen(eq=False)
class CorpusFile:
    """Records `(text, label)`, read from the file afresh each time that they are iterated.

    Attributes
    ----------
    format, description : str
        One of `FORMATS`, and a line that says which columns were taken.
    labelled, multilabel : bool
        Whether there are labels, and whether each is a frozenset of strings or one string.
    text_names, label_names, extra_names : tuple of str
        The columns taken. One without a name has its number.
    files : tuple of Path
        For a folder, the file of each record.
    """

    _read: Callable[[], Iterator[Record]] = attrs.field(repr=False)
    format: str
    description: str
    labelled: bool = False
    multilabel: bool = False
    text_names: tuple[str, ...] = ()
    label_names: tuple[str, ...] = ()
    extra_names: tuple[str, ...] = ()
    files: tuple[Path, ...] = attrs.field(default=(), repr=False)
    source: Source | None = attrs.field(default=None, repr=False)

    def __iter__(self) -> Iterator[tuple[str, Label | None]]:
        return map(itemgetter(0, 1), self._read())

    def read(self) -> Batch:
        """Return all the texts, and their labels or None."""
        return self.read_columns()[:2]

    def read_columns(self) -> Columns:
        """Return all the records, with each text column and extra column apart."""
        return self._columns(self._read())

    def batches(self, characters: int = _BATCH_CHARACTERS) -> Iterator[Batch]:
        """Read the records a batch at a time.

        Parameters
        ----------
        characters : int, default=4,000,000
            About how much text a batch holds.

        Yields
        ------
        tuple of a list of texts and of their labels or None
        """
        records = self._read()
        while (batch := self._columns(_take(records, _cost, characters))).texts:
            yield batch[:2]

    def deliver(
        self, consume: Callable[[list[str]], None], characters: int = _BATCH_CHARACTERS
    ) -> None:
        """Pass on the texts in batches, and hold none back while waiting for a pipe.

        Parameters
        ----------
        consume : function of a list of texts
        characters : int, default=4,000,000
        """
        self.deliver_columns(lambda batch: consume(batch.texts), characters)

    def deliver_columns(self, consume: Callable[[Columns], None], characters: int) -> None:
        """Do as `deliver` does, with every column that was asked for.

        Parameters
        ----------
        consume : function of `Columns`
        characters : int
        """
        held: list[Record] = []

        def hand_over() -> None:
            if held:
                consume(self._columns(held))
                held.clear()

        if self.source:
            self.source.before_waiting = hand_over
        records = self._read()
        for first in records:
            held.append(first)
            for record in _take(records, _cost, characters - _cost(first)):
                held.append(record)
            hand_over()

    def _columns(self, records: Iterable[Record]) -> Columns:
        texts, labels, rows = [], [], []
        n_texts = len(self.text_names)
        has_more = n_texts > 1 or self.extra_names
        for text, label, cells in records:
            texts.append(text)
            if label is not None:
                labels.append(label)
            if has_more:
                rows.append(cells)
        by_name = {
            name: [row[k] for row in rows] if n_texts > 1 else texts
            for k, name in enumerate(self.text_names)
        }
        extra = {name: [row[k] for row in rows] for k, name in enumerate(self.extra_names, n_texts)}
        return Columns(texts, labels if self.labelled else None, by_name, extra)


def take_sample[T](records: Iterable[T], size: Callable[[T], int]) -> list[T]:
    """The first 1,000 records, or as few as 20 if they are long. A layout is judged from them."""
    return list(_take(records, lambda each: min(max(size(each) // 2000, 1), 50), SAMPLE_RECORDS))


def _cost(record: Record) -> int:
    """A record's size in characters, with an allowance for the memory that an empty one takes."""
    return len(record[0]) + 50


def _take[T](items: Iterable[T], size: Callable[[T], int], budget: int) -> Iterator[T]:
    for item in items:
        yield item
        if (budget := budget - size(item)) <= 0:
            return
