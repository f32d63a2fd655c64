"""Folding and tokenising documents in one pass over their code points."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from termweight._support.arrays import Array, read_only
from termweight._support.compiled import at, kernel
from termweight._support.intrinsics import store8
from termweight.text.alphabet import (
    ACCEPTS_BIT,
    CLUSTER,
    CONTEXTUAL,
    FLAG_LETTER,
    FOLDED,
    PLAIN,
    ROLE_BIT,
    UNSPACED,
    WORD_BIT,
    Alphabet,
)
from termweight.text.folding import JOINER, Folding
from termweight.text.lexicon import Lexicon
from termweight.text.spans import PADDING, SPACE, Spans, Tokens

# Below this many characters, folding all the text in Python is quicker than picking out parts.
FEW_CHARACTERS = 2000
# An ideograph is written once alone and twice in pairs, with two spaces.
_MOST_BYTES_PER_CHARACTER, _MOST_TOKENS_PER_CHARACTER = 14, 2


def scan(documents: Sequence[str], alphabet: Alphabet) -> Tokens:
    """The documents' tokens, with one space before and after each in the buffer."""
    folding = alphabet.folding
    text, codes, breaks = _lay_out(documents)
    if not folding.reads_ahead_in(text):
        tokens = _scanned(codes, breaks, alphabet)
        if tokens is not None:
            return tokens
    if len(codes) < FEW_CHARACTERS or folding.reads_ahead_in(text):
        alphabet.entries(codes)  # so that the next text may need no Python
        _, codes, breaks = _lay_out([folding(document) for document in documents])
        codes = codes + FOLDED
        alphabet.entries(codes)
    else:
        codes, breaks = _with_contexts_folded(codes, breaks, alphabet)
    tokens = _scanned(read_only(codes), breaks, alphabet)
    assert tokens is not None
    return tokens


def _lay_out(documents: Sequence[str]) -> tuple[str, Array, Array]:
    """One text, its code points, and the places of the line breaks around each document."""
    text = "\n".join(["", *documents, "\n\n"])
    breaks = np.array([0, *accumulate([len(document) + 1 for document in documents])], np.int64)
    return text, _code_points(text), breaks


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def _scanned(codes: Array, breaks: Array, alphabet: Alphabet) -> Tokens | None:
    """None if the table can't fold some character by itself."""
    buffer = np.empty(_MOST_BYTES_PER_CHARACTER * len(codes) + PADDING, np.uint8)
    spaces = np.empty(_MOST_TOKENS_PER_CHARACTER * len(codes), np.int64)
    bounds = np.empty(len(breaks), np.int64)
    count = _scan(codes, breaks, alphabet.table, buffer, spaces, bounds)
    if count < 0:
        return None
    return Tokens(Spans(buffer, spaces[:count] + 1, spaces[1 : count + 1]), bounds)


def _with_contexts_folded(codes: Array, breaks: Array, alphabet: Alphabet) -> tuple[Array, Array]:
    """Fold each run of contextual characters with the one before it. Few runs are distinct."""
    contextual = alphabet.entries(codes) == CONTEXTUAL
    contextual[1:] |= codes[:-1] == ord(JOINER)
    contextual[breaks] = False
    edges = np.flatnonzero(contextual[1:] != contextual[:-1])
    if not len(edges):
        return codes, breaks
    starts, ends = edges[::2], edges[1::2] + 1
    runs = Lexicon()
    numbers = runs.add(Spans(codes.view(np.uint8).copy(), 4 * starts, 4 * ends))
    folded, offsets = _fold_each(runs.spans(), alphabet.folding)
    alphabet.entries(folded)

    piece_starts, piece_ends = np.empty((2, 2 * len(starts) + 1), np.int64)
    piece_starts[::2], piece_ends[::2] = np.append(0, ends), np.append(starts, len(codes))
    piece_starts[1::2] = len(codes) + offsets[numbers]
    piece_ends[1::2] = len(codes) + offsets[numbers + 1]
    source = np.concatenate([codes, folded]).view(np.uint8)
    spliced = Spans(source, 4 * piece_starts, 4 * piece_ends).joined(gap=0)
    piece = 2 * ends.searchsorted(breaks, side="right")
    breaks = breaks - piece_starts[piece] + spliced.starts[piece] // 4
    return spliced.buffer.view(np.int32), breaks


def _fold_each(runs: Spans, folding: Folding) -> tuple[Array, Array]:
    """The runs' folded code points, padded, and the offsets of each run's among them."""
    utf32 = runs.buffer[: runs.ends[-1]].tobytes()
    folded = [
        folding(utf32[start:end].decode("utf-32-le", "surrogatepass"))
        for start, end in zip(runs.starts.tolist(), runs.ends.tolist(), strict=True)
    ]
    offsets = np.array([0, *accumulate(map(len, folded))])
    return _code_points("".join(folded) + "\n\n") + FOLDED, offsets


@kernel
def _scan(
    codes: Array, breaks: Array, table: Array, out: Array, spaces: Array, bounds: Array
) -> int:
    """Token k lies between `spaces[k]` and `spaces[k + 1]`. Returns their number, or -1."""
    out[0], spaces[0], bounds[0] = SPACE, 0, 0
    size, count = 1, 0
    for document in range(1, len(breaks)):
        i, last, inside = breaks[document - 1] + 1, breaks[document], 0
        while i <= last:
            entry = table[at(codes[at(i)])]
            if entry & PLAIN:
                word = entry >> WORD_BIT & 1
                store8(out, size, entry)
                spaces[at(count + 1)] = size
                count += inside & ~word
                size += entry >> 32 & 7 * (word | inside)
                inside = word
                i += 1
                continue
            if not entry & CLUSTER:
                return -1
            out[at(size)], spaces[at(count + 1)] = SPACE, size
            size, count, inside = size + inside, count + inside, 0

            first, unspaced = count, entry & UNSPACED
            while True:
                accepts = entry >> ACCEPTS_BIT
                store8(out, size, entry)
                size += entry >> 32 & 7
                i += 1
                after = table[at(codes[at(i)])]
                role = after >> ROLE_BIT & 255
                if role & accepts:
                    entry = after & ~((role & FLAG_LETTER) << ACCEPTS_BIT)
                    continue
                out[at(size)], spaces[at(count + 1)] = SPACE, size
                size, count, entry = size + 1, count + 1, after
                if not unspaced & after:
                    break
            for left in range(first, count - 1):
                for place in range(spaces[at(left)] + 1, spaces[at(left + 2)] + 1):
                    out[at(size)] = out[at(place)]
                    size += place != spaces[at(left + 1)]
                count += 1
                spaces[at(count)] = size - 1
        bounds[document] = count
    return count
