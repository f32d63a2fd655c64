"""Folding and tokenising documents in one pass over their code points."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from termweight._support.arrays import Array, read_only
from termweight._support.compiled import at, kernel, store8
from termweight.text.alphabet import (
    ACCEPTS_BIT,
    CLUSTER,
    DROPPED,
    FLAG_LETTER,
    FOLDED,
    PLAIN,
    ROLE_BIT,
    UNSPACED,
    WORD_BIT,
    Alphabet,
)
from termweight.text.contexts import code_points, with_contexts_folded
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
        alphabet.learn(codes)  # so that the next text may need no Python
        _, codes, breaks = _lay_out([alphabet.fold(document) for document in documents])
        codes = codes + FOLDED
        alphabet.learn(codes)
    else:
        codes, breaks = with_contexts_folded(codes, breaks, alphabet)
    tokens = _scanned(read_only(codes), breaks, alphabet)
    assert tokens is not None
    return tokens


def _lay_out(documents: Sequence[str]) -> tuple[str, Array, Array]:
    """One text, its code points, and the places of the line breaks around each document."""
    text = "\n".join(["", *documents, "\n\n"])
    breaks = np.array([0, *accumulate([len(document) + 1 for document in documents])], np.int64)
    return text, code_points(text), breaks


def _scanned(codes: Array, breaks: Array, alphabet: Alphabet) -> Tokens | None:
    """None if the table can't fold some character by itself."""
    buffer = np.empty(_MOST_BYTES_PER_CHARACTER * len(codes) + PADDING, np.uint8)
    spaces = np.empty(_MOST_TOKENS_PER_CHARACTER * len(codes), np.int64)
    bounds = np.empty(len(breaks), np.int64)
    count = _scan(codes, breaks, alphabet.table, buffer, spaces, bounds)
    if count < 0:
        return None
    return Tokens(Spans(buffer, spaces[:count] + 1, spaces[1 : count + 1]), bounds)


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
                size += entry >> 32 & 7 & -(word | inside)
                inside = word
                i += 1
                continue
            if entry & DROPPED:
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
                after = DROPPED
                while after & DROPPED:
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
