"""Folding and splitting documents in one pass over their code points."""

from collections.abc import Callable, Sequence

import numpy as np

from termweight._support.arrays import Array, read_only
from termweight._support.compiled import at, kernel, store8
from termweight.text.alphabet import (
    ACCEPTS_BIT,
    CLUSTER,
    DROPPED,
    END,
    FLAG_LETTER,
    FOLDED,
    PLAIN,
    ROLE_BIT,
    STRAY,
    UNSPACED,
    WORD,
    WORD_BIT,
    Alphabet,
)
from termweight.text.contexts import code_points, with_contexts_folded
from termweight.text.spans import PADDING, SPACE, Spans, Tokens

# Below this many characters, folding all the text in Python is quicker than picking out parts.
FEW_CHARACTERS = 2000
# An ideograph is written once alone and twice in pairs, with two spaces.
MOST_BYTES_PER_CHARACTER, MOST_TOKENS_PER_CHARACTER = 14, 2


def scan(documents: Sequence[str], alphabet: Alphabet) -> Tokens:
    """The documents' words, with one space before and after each in the buffer.

    If the alphabet splits into characters, then those, one after another.
    """
    scanned: Callable[[Array, int, Alphabet], Tokens | None] = (
        _characters if alphabet.gives_characters else _words
    )
    text, edge, n_documents = lay_out(documents, alphabet), alphabet.margin, len(documents)
    codes, is_local = code_points(text), not alphabet.folding.reads_ahead_in(text)
    if is_local and (tokens := scanned(codes, n_documents, alphabet)):
        return tokens
    if is_local and len(codes) >= FEW_CHARACTERS and text.count("\0") == n_documents + 1:
        codes = with_contexts_folded(codes, alphabet)
    else:
        alphabet.learn(codes)  # so that the next text may need no Python
        folded = [f"{edge}{alphabet.fold(document)}{edge}\0" for document in documents]
        codes = code_points("".join(["\0", *folded])) + FOLDED
        codes[np.cumsum([0, *map(len, folded)])] = 0
        alphabet.learn(codes)
    tokens = scanned(read_only(codes), n_documents, alphabet)
    assert tokens is not None
    return tokens


def lay_out(documents: Sequence[str], alphabet: Alphabet) -> str:
    """One text, with a NUL around each document. A NUL within one makes the kernels give up."""
    return alphabet.separator.join(["", *documents, ""]).strip(alphabet.margin)


def _words(codes: Array, n_documents: int, alphabet: Alphabet) -> Tokens | None:
    """None if the table can't fold some character by itself, or a document holds a NUL."""
    buffer = np.empty(MOST_BYTES_PER_CHARACTER * len(codes) + PADDING, np.uint8)
    most = MOST_TOKENS_PER_CHARACTER * len(codes)
    starts, spaces = np.empty(most, np.int64), np.empty(most, np.int64)
    bounds = np.empty(n_documents + 1, np.int64)
    count = scan_words(codes, alphabet.table, buffer, starts, spaces, bounds)
    if count < 0:
        return None
    return Tokens(Spans(buffer, starts[:count], spaces[1 : count + 1]), bounds)


def _characters(codes: Array, n_documents: int, alphabet: Alphabet) -> Tokens | None:
    buffer = np.empty(4 * len(codes) + PADDING, np.uint8)
    offsets, bounds = np.empty(len(codes), np.int64), np.empty(n_documents + 1, np.int64)
    count = scan_characters(codes, alphabet.table, buffer, offsets, bounds)
    if count < 0:
        return None
    return Tokens(Spans(buffer, offsets[:count], offsets[1 : count + 1]), bounds)


@kernel
def scan_words(
    codes: Array, table: Array, out: Array, starts: Array, spaces: Array, bounds: Array
) -> int:
    """Token k lies between `spaces[k]` and `spaces[k + 1]`. Returns their number, or -1."""
    out[0], spaces[0], bounds[0] = SPACE, 0, 0
    i, size, count, inside, document = 1, 1, 0, 0, 1
    while document < len(bounds):
        entry = table[at(codes[at(i)])]
        while entry & PLAIN:
            word = entry >> WORD_BIT & 1
            store8(out, size, entry)
            spaces[at(count + 1)] = size
            ended = inside & ~word
            count += ended
            size += (entry >> 32 & 7) + ended
            inside = word
            i += 1
            entry = table[at(codes[at(i)])]
        if entry & DROPPED:
            i += 1
            continue
        if entry & STRAY:
            size, inside = spaces[at(count)] + 1, 0
            while table[at(codes[at(i)])] & (STRAY | WORD | DROPPED):
                i += 1
            continue
        out[at(size)], spaces[at(count + 1)] = SPACE, size
        size, count, inside = size + inside, count + inside, 0
        if entry & END:
            bounds[at(document)] = count
            i, document = i + 1, document + 1
            continue
        if not entry & CLUSTER:
            return -1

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
            for byte in range(spaces[at(left)] + 1, spaces[at(left + 2)] + 1):
                out[at(size)] = out[at(byte)]
                size += byte != spaces[at(left + 1)]
            count += 1
            spaces[at(count)] = size - 1
    for token in range(count):
        starts[at(token)] = spaces[at(token)] + 1
    return count if i == len(codes) else -1


@kernel
def scan_characters(codes: Array, table: Array, out: Array, offsets: Array, bounds: Array) -> int:
    """Several spaces in a row, of any kind, become one. Returns the characters' number, or -1."""
    size = count = after_space = bounds[0] = 0
    document = 1
    for i in range(1, len(codes)):
        entry = table[at(codes[at(i)])]
        if entry & PLAIN:
            is_space = ~entry >> WORD_BIT & 1
            if is_space & after_space:
                count -= 1
                size, entry = offsets[at(count)], SPACE | 1 << 32
            store8(out, size, entry)
            offsets[at(count)] = size
            size, count, after_space = size + (entry >> 32 & 7), count + 1, is_space
        elif entry & END and document < len(bounds):
            bounds[at(document)] = count
            document, after_space = document + 1, 0
        elif not entry & DROPPED:
            return -1
    offsets[at(count)] = size
    return count
