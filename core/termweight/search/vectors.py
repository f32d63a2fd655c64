"""Sparse vectors for a database, in which a term's column is a hash of it."""

import zlib
from typing import Any

import numpy as np

from termweight._support.errors import check_whole
from termweight.schemes.weighting import csr_type
from termweight.statistics.sparse import SparseRows
from termweight.text.vocabulary import Vocabulary

# The largest power of two that pgvector's sparsevec takes.
N_FEATURES = 2**29


def hashed(weights: SparseRows, terms: Vocabulary, n_features: int) -> Any:
    """The hash is CRC-32 of the UTF-8 bytes, which any language can work out."""
    check_whole("n_features", n_features, 1, 2**31 - 1)
    is_used, columns = np.zeros(len(terms), bool), np.empty(len(terms), np.int32)
    is_used[weights.indices] = True
    used = is_used.nonzero()[0]
    encoded = (each.encode("utf-8", "surrogatepass") for each in terms.spans.take(used).strings())
    columns[used] = np.fromiter(map(zlib.crc32, encoded), np.int64, len(used)) % n_features
    rows = weights.renumbered(columns, n_features).sorted_floats()
    arrays = rows.data.copy(), rows.indices.copy(), rows.indptr.copy()
    matrix = csr_type()(arrays, (len(weights), n_features))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
