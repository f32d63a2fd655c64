"""The names that an application gives its documents."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, to_numpy
from termweight._support.caching import Caching
from termweight._support.errors import is_whole
from termweight.search.inverted_index import Filter

type Id = str | int


@attrs.frozen(eq=False, slots=False)
class Ids(Caching):
    """Each row's id. `next_number` is the next document's, or None once the user has given ids."""

    values: Array = attrs.field(factory=lambda: np.zeros(0, np.int64))
    next_number: int | None = 0

    def __len__(self) -> int:
        return len(self.values)

    def plus(self, given: Any, count: int) -> Ids:
        """With those of `count` more documents."""
        if given is None:
            if (first := self.next_number) is None:
                raise ValueError("This index's documents have ids, so new ones need ids too.")
            return Ids(np.append(self.values, np.arange(first, first + count)), first + count)
        new = _checked(given)
        if len(new) != count:
            raise ValueError(f"There are {count} documents but {len(new)} ids.")
        if held := _distinct(new).intersection(self.values.tolist()):
            raise ValueError(
                f"The index already has the id {next(each for each in new if each in held)!r}. "
                "To replace a document, remove it first."
            )
        return Ids(np.append(self.values, np.array(new, object)), None) if new else self

    def row_of(self, given: Any) -> int:
        return int(self._mask_of(_checked([given])).argmax())

    def mask_without(self, given: Any) -> Array:
        # The next edit would drop a table of the rows, so none is built.
        gone = _distinct(ids := _checked(given))
        mask = np.fromiter(map(gone.__contains__, self.values.tolist()), bool, len(self))
        return ~(mask if np.count_nonzero(mask) == len(gone) else self._mask_of(ids))

    def filter(self, among: Any) -> Filter:
        """From a boolean for each row, or from some ids.

        The last one is remembered, since making it takes longer than a query does.
        """
        values = to_numpy(among) if hasattr(among, "__array__") else among
        key: object
        if getattr(values, "dtype", None) == np.bool_:
            is_mask, key = True, (values.shape, values.tobytes())
        else:
            values = key = _listed(values)
            is_mask = bool(values) and isinstance(values[0], bool | np.bool_)
        last = self._last_filter[0]
        if last is None or last[:2] != (is_mask, key):
            mask = np.array(values) if is_mask else self._mask_of(values)
            if mask.shape != (len(self),) or mask.dtype != np.bool_:
                raise ValueError(
                    f"A mask needs True or False for each of the {len(self)} documents, but this "
                    f"has the shape {mask.shape} and the type {mask.dtype}."
                )
            last = self._last_filter[0] = is_mask, key, Filter.from_mask(mask)
        return last[2]

    @cached_property
    def _last_filter(self) -> list[tuple[bool, object, Filter] | None]:
        return [None]

    def _mask_of(self, ids: list[Id]) -> Array:
        mask = np.zeros(len(self), bool)
        try:
            rows = itemgetter(*ids)(self._rows) if len(ids) > 1 else [self._rows[i] for i in ids]
            mask[np.fromiter(rows, np.intp, len(ids))] = True
        except KeyError as error:
            raise ValueError(f"The index has no document with the id {error.args[0]!r}.") from None
        return mask

    @cached_property
    def _rows(self) -> dict[Id, int]:
        return dict(zip(self.values.tolist(), range(len(self)), strict=True))


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"Expected a collection of ids, such as [{given!r:.40}].")
    return list(to_numpy(given).tolist() if hasattr(given, "__array__") else given)


def _checked(given: Any) -> list[Id]:
    ids = _listed(given)
    if set(map(type, ids)) <= {str, int}:
        return ids
    for row, each in enumerate(ids):
        if not (isinstance(each, str) or is_whole(each)):
            raise TypeError(f"An id is a string or a whole number, but id {row} is {each!r:.40}.")
    return [str(each) if isinstance(each, str) else int(each) for each in ids]


def _distinct(ids: list[Id]) -> set[Id]:
    if len(distinct := set(ids)) < len(ids):
        raise ValueError(f"The id {Counter(ids).most_common(1)[0][0]!r} is repeated.")
    return distinct
