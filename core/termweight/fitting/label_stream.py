"""Handing out labels batch by batch, in step with the documents."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from termweight.statistics.labels import Labels, as_labels


class LabelStream:
    """An iterator of labels is read only as far as needed; anything else is checked at once."""

    def __init__(self, y: Any) -> None:
        self._source: Iterator[Any] | Labels = y if isinstance(y, Iterator) else as_labels(y)
        self._by_document: Any = None
        self._given = 0

    def take(self, count: int) -> Labels:
        start, stop = self._given, self._given + count
        if isinstance(self._source, Labels):
            labels = self._slice(self._source, start, stop)
        else:
            labels = as_labels(list(islice(self._source, count)), start)
        if len(labels) < count:
            raise _mismatch(f"{start + len(labels)} labels but more documents")
        self._given = stop
        return labels

    def check_length(self, n_documents: int) -> None:
        if isinstance(self._source, Labels):
            self._source.check_length(n_documents)

    def check_exhausted(self) -> None:
        self.check_length(self._given)
        if isinstance(self._source, Iterator) and list(islice(self._source, 1)):
            raise _mismatch(f"{self._given} documents but more labels")

    def _slice(self, labels: Labels, start: int, stop: int) -> Labels:
        if start == 0 and stop == len(labels):
            return labels
        if self._by_document is None:
            self._by_document = labels.membership.tocsc()
        return Labels(labels.classes, self._by_document[:, start:stop].tocsr(), labels.form)


def _mismatch(found: str) -> ValueError:
    return ValueError(f"Found inconsistent numbers of samples: {found}.")
