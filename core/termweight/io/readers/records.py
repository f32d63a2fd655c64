"""What a reader is asked for, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

import attrs

from termweight.io.readers.source import Source

Label = str | frozenset[str]
Record = tuple[str, Label | None]
Batch = tuple[list[str], list[Label] | None]
Labelled = bool | Literal["optional"]

T = TypeVar("T")

SAMPLE_RECORDS = 1000
_SAMPLE_CHARACTERS = 2_000_000
_BATCH_CHARACTERS = 4_000_000


@attrs.frozen
class Request:
    """The caller's choices; see `open_corpus`."""

    text: str | int | None
    label: str | int | None
    labelled: Labelled
    header: bool | None

    @property
    def describes_table(self) -> bool:
        return (self.text, self.label, self.header) != (None, None, None)


@attrs.frozen(eq=False)
class Corpus:
    """Records `(text, label)`, read from the file afresh each time that they are iterated.

    Attributes
    ----------
    format : one of `FORMATS`.
    description : one line that says which format and columns were taken.
    labelled : False if every label is None.
    multilabel : True if every label is a frozenset of strings, False if each is a string.
    files : for a folder, the file of each record.
    """

    _read: Callable[[], Iterator[Record]] = attrs.field(repr=False)
    format: str
    description: str
    labelled: bool = False
    multilabel: bool = False
    files: tuple[Path, ...] = attrs.field(default=(), repr=False)
    source: Source | None = attrs.field(default=None, repr=False)

    def __iter__(self) -> Iterator[Record]:
        return self._read()

    def read(self) -> Batch:
        """All the texts, and their labels or None."""
        return self._split(list(self))

    def batches(self, characters: int = _BATCH_CHARACTERS) -> Iterator[Batch]:
        """Lists of texts of about this size, each with its labels or None."""
        records = iter(self)
        while batch := _take(records, _cost, characters):
            yield self._split(batch)

    def deliver(
        self, consume: Callable[[list[str]], None], characters: int = _BATCH_CHARACTERS
    ) -> None:
        """Pass the texts to `consume` in batches, and hold none back while waiting for a pipe."""
        texts: list[str] = []
        size = 0

        def hand_over() -> None:
            nonlocal texts, size
            batch, texts, size = texts, [], 0
            if batch:
                consume(batch)

        if self.source:
            self.source.before_waiting(hand_over)
        for record in self:
            texts.append(record[0])
            size += _cost(record)
            if size >= characters:
                hand_over()
        hand_over()

    def _split(self, records: list[Record]) -> Batch:
        labels = [label for _, label in records if label is not None]
        return [text for text, _ in records], labels if self.labelled else None


def _cost(record: Record) -> int:
    """A record takes memory even when its text is empty."""
    return len(record[0]) + 50


def take_sample(records: Iterable[T], size: Callable[[T], int]) -> list[T]:
    """The first records, from which a file's layout is judged."""
    least = _SAMPLE_CHARACTERS // SAMPLE_RECORDS
    # Long records count for less than their size, so that the sample always has several.
    most = _SAMPLE_CHARACTERS // 20
    return _take(records, lambda record: min(max(size(record), least), most), _SAMPLE_CHARACTERS)


def _take(items: Iterable[T], size: Callable[[T], int], budget: int) -> list[T]:
    taken = []
    for item in items:
        taken.append(item)
        budget -= size(item)
        if budget <= 0:
            break
    return taken
