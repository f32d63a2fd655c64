"""Folding the characters that the scanner's table can't: those that depend on their neighbours.

Each run of them is folded in Python, with the character before it. Few runs are distinct.
"""

from functools import lru_cache
from itertools import accumulate

import numpy as np

from termweight._support.arrays import Array, read_only
from termweight._support.compiled import at, int64, kernel
from termweight.text.alphabet import CONTEXTUAL, FOLDED, LOOKS_AHEAD, Alphabet
from termweight.text.lexicon import Lexicon
from termweight.text.spans import PADDING, Spans

_LONGEST_REMEMBERED = 32
_LONGEST_ENCODED = 1 << 19


def code_points(text: str) -> Array:
    if len(text) <= _LONGEST_ENCODED:
        # Python has a short cut for this name of the codec, though it adds a byte-order mark.
        return np.frombuffer(text.encode("utf-32", "surrogatepass"), np.int32)[1:]
    # numpy asks for huge pages, so its large arrays fill several times as fast as bytes do.
    codes = np.empty(len(text), np.int32)
    for start in range(0, len(text), _LONGEST_ENCODED):
        part = slice(start, start + _LONGEST_ENCODED)
        codes[part] = code_points(text[part])
    return read_only(codes)


def with_contexts_folded(codes: Array, alphabet: Alphabet) -> Array:
    """The code points with each run replaced."""
    edges = np.empty(len(codes) + 2, np.int64)
    while (count := _find_runs(codes, alphabet.table, edges)) < 0:
        alphabet.learn(codes)
    if count == 2:
        return codes
    edges = 4 * edges[:count]
    runs, utf32 = Lexicon(), np.concatenate([codes.view(np.uint8), np.zeros(PADDING, np.uint8)])
    numbers = runs.add(Spans(utf32, edges[1:-1:2].copy(), edges[2::2].copy()))
    folded, offsets = _fold_each(runs.spans(), alphabet)
    alphabet.learn(folded)

    starts, ends = edges[:-1].copy(), edges[1:].copy()
    offsets += len(utf32)
    starts[1::2], ends[1::2] = offsets[numbers], offsets[numbers + 1]
    spliced = Spans(np.concatenate([utf32, folded.view(np.uint8)]), starts, ends).joined(gap=0)
    return spliced.buffer[:-PADDING].view(np.int32)


def _fold_each(runs: Spans, alphabet: Alphabet) -> tuple[Array, Array]:
    """The runs' folded code points, padded, and the offset in bytes of each run's."""
    utf32 = runs.buffer[: runs.ends[-1]].tobytes()
    folded = [
        (_remembered if end - start <= _LONGEST_REMEMBERED else _fold)(alphabet, utf32[start:end])
        for start, end in zip(runs.starts.tolist(), runs.ends.tolist(), strict=True)
    ]
    offsets = 4 * np.array([0, *accumulate(map(len, folded))])
    codes = code_points("".join(folded) + "\0" * (PADDING // 4))
    return np.where(codes, codes + FOLDED, 0), offsets


def _fold(alphabet: Alphabet, utf32: bytes) -> str:
    return alphabet.fold(utf32.decode("utf-32-le", "surrogatepass"))


_remembered = lru_cache(maxsize=1 << 14)(_fold)


@kernel
def _find_runs(codes: Array, table: Array, edges: Array) -> int:
    """Cut the codes into plain text and runs, in turn. Returns the edges' number.

    Returns -1 on a character that the table has yet to learn.
    """
    edges[0], count, inside, waits = 0, 1, 0, False
    for i in range(len(codes)):
        code = codes[at(i)]
        entry = table[at(code)]
        if entry == 0:
            return -1
        # After a character that looks ahead, the run takes in the next plain one.
        contextual = int64((entry & CONTEXTUAL != 0) | waits & (code != 0))
        waits = (entry & LOOKS_AHEAD != 0) | waits & (entry & CONTEXTUAL != 0)
        edges[at(count)] = i - contextual
        count += contextual ^ inside
        inside = contextual
    edges[at(count)] = len(codes)
    return count + 1
