"""Strings as spans of one UTF-8 buffer: the form in which kernels read words and n-grams alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel, load8, store8

# Kernels move eight bytes at a time, so every buffer runs on this far past its last span.
PADDING = 8
SPACE = ord(" ")


class Spans(NamedTuple):
    """String i is `buffer[starts[i]:ends[i]]`."""

    buffer: Array
    starts: Array
    ends: Array

    @staticmethod
    def from_strings(strings: Sequence[str]) -> Spans:
        """The strings in order, with one space between each and the next."""
        text = " ".join(strings)
        buffer = np.frombuffer(bytearray(text + " " * PADDING, "utf-8", "surrogatepass"), np.uint8)
        spaces = (buffer == SPACE).nonzero()[0]
        if len(spaces) == len(strings) - 1 + PADDING:
            return Spans(buffer, np.append(0, spaces[:-PADDING] + 1), spaces[: len(strings)])
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        ends = (lengths + 1).cumsum() - 1
        if text.isascii():
            return Spans(buffer, ends - lengths, ends)
        offsets = character_starts(buffer)
        return Spans(buffer, offsets[ends - lengths], offsets[ends])

    def take(self, chosen: Array | slice) -> Spans:
        return Spans(self.buffer, self.starts[chosen], self.ends[chosen])

    def joined(self, gap: int = 1) -> Spans:
        """A copy in which the strings follow one another, with `gap` (0 or 1) spaces between."""
        offsets = np.zeros(len(self.starts) + 1, np.int64)
        (self.ends - self.starts + gap).cumsum(out=offsets[1:])
        size = max(0, int(offsets[-1]) - gap)
        buffer = np.empty(size + PADDING, np.uint8)
        _join(self.buffer, self.starts, self.ends, gap, buffer)
        buffer[size:] = SPACE
        return Spans(buffer, offsets[:-1], offsets[1:] - gap if gap else offsets[1:])

    def strings(self) -> list[str]:
        buffer, starts, ends = self.joined()
        text = str(buffer.data, "utf-8", "surrogatepass")
        if np.count_nonzero(buffer == SPACE) == len(starts) - 1 + PADDING:
            return text.split(" ")[: len(starts)]
        if not text.isascii():
            offsets = character_starts(buffer)
            starts, ends = offsets.searchsorted(starts), offsets.searchsorted(ends)
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


class Tokens(NamedTuple):
    """Document d has the spans from `bounds[d]` up to `bounds[d + 1]`."""

    spans: Spans
    bounds: Array


def character_starts(utf8: Array) -> Array:
    return np.flatnonzero(utf8.view(np.int8) >= -64)


@kernel
def _join(buffer: Array, starts: Array, ends: Array, gap: int, out: Array) -> None:
    size = 0
    for i in range(len(starts)):
        start, length = starts[i], ends[i] - starts[i]
        done = 0
        while done < length:
            store8(out, size + done, load8(buffer, start + done))
            done += 8
        out[at(size + length)] = SPACE
        size += length + gap
