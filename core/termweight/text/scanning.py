"""The scanner, which folds and splits documents in one pass over their code points.

Its table can't fold a character that depends on its neighbours. Each run of those is folded in
Python first, with the character before it. Few runs are distinct, so the results are remembered.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from termweight._support.arrays import Array, read_only
from termweight._support.compiled import at, int64, kernel, store8
from termweight.text.alphabet import (
    ACCEPTS_BIT,
    CLUSTER,
    CONTEXTUAL,
    DROPPED,
    END,
    FLAG_LETTER,
    FOLDED,
    LOOKS_AHEAD,
    PLAIN,
    ROLE_BIT,
    STRAY,
    UNSPACED,
    WORD,
    WORD_BIT,
    Alphabet,
)
from termweight.text.lexicon import Lexicon
from termweight.text.spans import PADDING, SPACE, Spans, Tokens

# Below this many characters, folding all the text in Python is quicker than picking out parts.
FEW_CHARACTERS = 2000
# An ideograph is written once alone and twice in pairs, with two spaces.
MOST_BYTES_PER_CHARACTER, MOST_TOKENS_PER_CHARACTER = 14, 2

_LONGEST_REMEMBERED = 32
_LONGEST_ENCODED = 1 << 19


def scan(documents: Sequence[str], alphabet: Alphabet) -> Tokens:
    """The documents' words, with one space before and after each in the buffer.

    If the alphabet splits into characters, then those, one after another.
    """
    text, edge, n_documents = lay_out(documents, alphabet), alphabet.margin, len(documents)
    codes, is_local = code_points(text), not alphabet.folding.reads_ahead_in(text)
    if is_local and (tokens := _scanned(codes, n_documents, alphabet)):
        return tokens
    if is_local and len(codes) >= FEW_CHARACTERS and text.count("\0") == n_documents + 1:
        codes = with_contexts_folded(codes, alphabet)
    else:
        alphabet.learn(codes)  # so that the next text may need no Python
        folded = [f"{edge}{alphabet.fold(document)}{edge}\0" for document in documents]
        codes = code_points("".join(["\0", *folded])) + FOLDED
        codes[np.cumsum([0, *map(len, folded)])] = 0
        alphabet.learn(codes)
    tokens = _scanned(read_only(codes), n_documents, alphabet)
    assert tokens is not None
    return tokens


def lay_out(documents: Sequence[str], alphabet: Alphabet) -> str:
    """One text, with a NUL around each document. A NUL within one makes the kernels give up."""
    return alphabet.separator.join(["", *documents, ""]).strip(alphabet.margin)


def _scanned(codes: Array, n_documents: int, alphabet: Alphabet) -> Tokens | None:
    """None if the table can't fold some character by itself, or a document holds a NUL."""
    bounds = np.empty(n_documents + 1, np.int64)
    if alphabet.gives_characters:
        buffer = np.empty(4 * len(codes) + PADDING, np.uint8)
        starts = edges = np.empty(len(codes), np.int64)
        count = scan_characters(codes, alphabet.table, buffer, edges, bounds)
    else:
        buffer = np.empty(MOST_BYTES_PER_CHARACTER * len(codes) + PADDING, np.uint8)
        most = MOST_TOKENS_PER_CHARACTER * len(codes)
        starts, edges = np.empty(most, np.int64), np.empty(most, np.int64)
        count = scan_words(codes, alphabet.table, buffer, starts, edges, bounds)
    if count < 0:
        return None
    return Tokens(Spans(buffer, starts[:count], edges[1 : count + 1]), bounds)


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
