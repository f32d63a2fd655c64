import numpy as np
import pytest

from termweight.statistics.sparse import SparseRows


@pytest.mark.parametrize("n_columns", [1, 300, 2**21, 2**31 - 1])
@pytest.mark.parametrize(
    "lengths", [[0, 1] * 1500, [3, 9000, 0, 5000, 5000], [2, 2**20 + 5, 2], []], ids=len
)
def test_rows_are_sorted_with_their_values(n_columns, lengths):
    draw = np.random.default_rng(0)
    lengths = np.minimum(np.array(lengths, int), n_columns if n_columns < 2**22 else 9000)
    indices = np.concatenate([[], *(draw.choice(n_columns, n, replace=False) for n in lengths)])
    rows = SparseRows(
        np.cumsum([0, *lengths]), indices, np.arange(len(indices), dtype=np.int32), n_columns
    )
    expected = np.lexsort([indices, np.arange(len(lengths)).repeat(lengths)])
    result = rows.sorted_floats()
    assert np.array_equal(result.data, expected)
    assert np.array_equal(result.indices, indices[expected])
