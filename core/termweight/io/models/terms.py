"""Terms as UTF-8: whole, or front-coded as what each adds to the start of the one before."""

import numpy as np

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel
from termweight.io.models.fields import INTEGERS, Field
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

_MOST_SHARED = 255


def write_terms(terms: Vocabulary, front_coded: bool = False) -> dict[str, Array]:
    """Front coding keeps any order, but saves most on sorted terms."""
    if not front_coded:
        utf8, lengths = terms.to_utf8()
        return {"utf8": np.frombuffer(utf8, np.uint8), "lengths": lengths}
    buffer, starts, ends = terms.spans
    shared = np.zeros(len(terms), np.uint8)
    _count_shared(buffer, starts, ends, shared)
    suffixes = write_terms(Vocabulary(Spans(buffer, starts + shared, ends)))
    lengths = suffixes["lengths"].astype(np.min_scalar_type(suffixes["lengths"].max(initial=0)))
    return {"utf8": suffixes["utf8"], "lengths": lengths, "shared": shared}


def read_terms(field: Field, count: int | None = None) -> Vocabulary:
    content = field["utf8"].array(["|u1"], None)
    lengths = field["lengths"].array(INTEGERS, count)
    terms = Vocabulary.from_utf8(utf8 := content.tobytes(), lengths)
    if "shared" in field:
        shared = field["shared"].array(["|u1"], len(lengths))
        lengths = lengths.astype(np.int64) + shared
        fits = not shared[:1].any() and (shared[1:] <= lengths[:-1]).all()
        field.require(fits, "shares more than the term before has")
        field.reserve(size := int(lengths.sum()))
        _expand(content, shared, lengths, whole := np.empty(size, np.uint8))
        terms = Vocabulary.from_utf8(utf8 := whole.tobytes(), lengths)
    if not utf8.isascii():
        utf8.decode("utf-8", "surrogatepass")
        first_bytes = terms.spans.buffer[terms.spans.starts]
        field.require(not (first_bytes & 0xC0 == 0x80).any(), "cuts a character in two")
    terms.lexicon  # noqa: B018 - building it refuses a repeated term
    return terms


@kernel
def _count_shared(buffer: Array, starts: Array, ends: Array, shared: Array) -> None:
    for term in range(1, len(starts)):
        before, start, n = starts[term - 1], starts[term], 0
        while n < _MOST_SHARED and before + n < ends[term - 1] and start + n < ends[term]:
            if buffer[at(before + n)] != buffer[at(start + n)]:
                break
            n += 1
        shared[term] = n


@kernel
def _expand(suffixes: Array, shared: Array, lengths: Array, whole: Array) -> None:
    before = start = read = 0
    for term in range(len(lengths)):
        for i in range(lengths[term]):
            is_shared = i < shared[term]
            whole[at(start + i)] = whole[at(before + i)] if is_shared else suffixes[at(read)]
            read += not is_shared
        before, start = start, start + lengths[term]
