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
    check_whole("n_features", n_features)
    used, positions = np.unique(weights.indices, return_inverse=True)
    encoded = (each.encode("utf-8", "surrogatepass") for each in terms.spans.take(used).strings())
    columns = np.fromiter(map(zlib.crc32, encoded), np.int64, len(used)) % n_features
    arrays = weights.data.copy(), columns[positions], weights.indptr.copy()
    matrix = csr_type()(arrays, (len(weights), n_features))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
