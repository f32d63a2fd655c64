"""Statistics waiting to be merged, so that adding a batch costs in proportion to its size."""

from typing import Protocol, Self

import attrs

# Merging when the newcomers reach this share of the first part bounds both the memory and the
# number of times that a cell is copied.
_WAITING_SHARE = 0.25


class Mergeable(Protocol):
    @property
    def n_cells(self) -> int: ...

    def check_mergeable(self, other: Self) -> None: ...

    def merge(self, *others: Self) -> Self: ...


@attrs.frozen(eq=False)
class Accumulator[Part: Mergeable]:
    """Adding gives a new accumulator, so a batch that fails leaves the old one as it was."""

    parts: tuple[Part, ...] = ()
    waiting_cells: int = 0

    def add(self, part: Part) -> Accumulator[Part]:
        if not self.parts:
            return Accumulator((part,))
        self.parts[0].check_mergeable(part)
        accumulator = Accumulator((*self.parts, part), self.waiting_cells + part.n_cells)
        if accumulator.waiting_cells >= _WAITING_SHARE * self.parts[0].n_cells:
            return Accumulator((accumulator.merged(),))
        return accumulator

    def merged(self) -> Part:
        return self.parts[0].merge(*self.parts[1:])
