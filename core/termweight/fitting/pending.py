"""Small batches of `partial_fit`, held back until there are enough to be worth counting."""

from itertools import chain
from typing import Any, NamedTuple

_MOST_CHARACTERS, _MOST_BATCHES = 1 << 20, 1 << 10
_SETS, _SEQUENCES = {set, frozenset}, {list, tuple}


class PendingBatches(NamedTuple):
    """Batches of the same types as one that was counted, so counting them later can't fail.

    `kind` is what `kind_of_batch` gave for each of them.
    """

    kind: object = None
    batches: tuple[tuple[list[str], list[Any]], ...] = ()
    n_characters: int = 0

    @property
    def is_full(self) -> bool:
        return self.n_characters >= _MOST_CHARACTERS or len(self.batches) >= _MOST_BATCHES

    def add(self, documents: list[str], labels: list[Any]) -> PendingBatches:
        """It keeps copies, since the caller may fill the same lists again."""
        if labels and type(labels[0]) in _SETS | _SEQUENCES:
            labels = list(map(frozenset, labels))
        n_characters = self.n_characters + sum(map(len, documents))
        return PendingBatches(self.kind, (*self.batches, (list(documents), labels)), n_characters)

    def joined(self) -> tuple[list[str], list[Any]]:
        documents, labels = zip(*self.batches, strict=True)
        return list(chain.from_iterable(documents)), list(chain.from_iterable(labels))


def listed_labels(y: Any) -> list[Any]:
    """A vector of labels as a new list. Anything else gives an empty one, and is not read."""
    if type(y) in _SEQUENCES:
        return list(y)
    return y.tolist() if getattr(y, "ndim", None) == 1 and hasattr(y, "tolist") else []


def kind_of_batch(documents: object, labels: list[Any] | None) -> object:
    """The type of the labels, or None if only counting can tell whether the batch is sound."""
    if type(documents) is not list or set(map(type, documents)) != {str}:
        return None
    if labels is None:
        return "unlabelled"
    outer = inner = set(map(type, labels))
    if is_multilabel := outer <= _SETS | _SEQUENCES:
        inner = set(map(type, chain.from_iterable(labels)))
    # Lists of whole numbers may be meant as an indicator matrix.
    is_plain = inner == {str} or (inner in ({int}, {bool}) and not outer & _SEQUENCES)
    return (is_multilabel, *inner) if is_plain and len(labels) == len(documents) else None
