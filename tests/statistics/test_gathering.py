import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import xlogy

from termweight.statistics import grouping
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.counts import as_counts
from termweight.statistics.gathering import Accumulator, gather
from termweight.statistics.labels import as_labels
from termweight.statistics.traits import OPTIONAL_STATISTICS

DENSE = {
    "documents": lambda rows: (rows > 0).sum(axis=0),
    "tokens": lambda rows: rows.sum(axis=0),
    "max_tf": lambda rows: rows.max(axis=0, initial=0),
    "tf_log_tf": lambda rows: xlogy(rows, rows).sum(axis=0),
    "tf_squared": lambda rows: (rows**2).sum(axis=0),
}


def sample(seed, multi_label, shape=(14, 6)):
    random = np.random.RandomState(seed)
    counts = random.choice([0, 0, 0, 0, 1, 1, 0.5, 3], shape)
    sizes = random.randint(0, 3, shape[0]) if multi_label else np.ones(shape[0], int)
    return counts, [set(random.choice(list("abcd"), size).tolist()) for size in sizes]


def gathered(counts, labels):
    y = [min(each) for each in labels] if all(len(each) == 1 for each in labels) else labels
    return gather(as_counts(counts), as_labels(y), OPTIONAL_STATISTICS)


def assert_describes(statistics, counts, labels):
    classes = sorted(set().union(*labels))
    members = [[label in each for each in labels] for label in classes]
    assert (statistics.n_documents, list(statistics.classes)) == (len(counts), classes)
    assert_array_equal(statistics.class_sizes, np.sum(members, axis=1))
    for name, reduce in DENSE.items():
        assert_allclose(statistics.per_term(name), reduce(counts), atol=1e-12)
        by_class = statistics.by_class[name].to_scipy().toarray()
        assert_allclose(by_class, [reduce(counts[rows]) for rows in members], atol=1e-12)


@settings(max_examples=30)
@given(st.integers(0, 999), st.booleans(), st.lists(st.integers(0, 14), max_size=4).map(sorted))
def test_any_batches_merge_into_the_statistics_of_the_whole(seed, multi_label, cuts):
    counts, labels = sample(seed, multi_label)
    batches = [
        gathered(counts[rows], [labels[i] for i in rows]) for rows in np.split(np.arange(14), cuts)
    ]
    accumulator = Accumulator()
    for batch in reversed(batches):
        accumulator = accumulator.add(batch)
    assert_describes(batches[0].merge(*batches[1:]), counts, labels)
    assert_describes(accumulator.merged(), counts, labels)


@pytest.mark.parametrize("multi_label", [False, True])
def test_work_cut_into_many_jobs(monkeypatch, multi_label):
    monkeypatch.setattr(grouping, "_CELLS_PER_JOB", 8)
    counts, labels = sample(0, multi_label, (200, 6))
    assert_describes(gathered(counts, labels), counts, labels)


def test_selected_terms_survive_pickling_in_their_new_order():
    counts, labels = sample(1, True)
    chosen = np.array([4, 0, 2])
    statistics = pickle.loads(pickle.dumps(gathered(counts, labels).select(chosen)))
    assert_describes(statistics, counts[:, chosen], labels)


def test_only_what_is_read_is_gathered_and_unlike_statistics_do_not_merge():
    counts = as_counts(np.eye(2))
    plain = gather(counts)
    assert (list(plain.overall), plain.by_class) == (["documents"], {})
    with pytest.raises(ValueError, match="different schemes"):
        plain.merge(gather(counts, reads=["tokens"]))
    with pytest.raises(TypeError, match="mix of int and str"):
        gather(counts, as_labels([0, 1])).merge(gather(counts, as_labels(["a", "b"])))


@pytest.mark.parametrize("multi_label", [False, True])
def test_representatives_are_exactly_the_terms_with_equal_statistics(multi_label):
    counts, labels = sample(2, multi_label, (5, 600))
    statistics = gathered(counts, labels)
    tables = [*statistics.overall.values(), *statistics.by_class.values()]
    columns = list(map(tuple, np.vstack([table.to_scipy().toarray() for table in tables]).T))
    expected = [columns.index(column) for column in columns]
    assert len(set(expected)) < 600
    assert CorpusStatistics(statistics).by_class.representatives.tolist() == expected


def test_row_reductions_keep_extremes_and_nan():
    rows = as_counts(np.ones((4, 2)))
    values = np.array([-3e200, -4e200, 3e-200, 4e-200, 0, 0, np.nan, 1])
    assert_allclose(rows.row_norms(values), [5e200, 5e-200, 0, np.nan])
    assert_allclose(rows.row_sums(values), [-7e200, 7e-200, 0, np.nan])
    assert_allclose(rows.row_maxima(values), [-3e200, 4e-200, 0, np.nan])
    with pytest.raises(ValueError, match="shape"):
        rows.row_sums(values[1:])


def test_whole_counts_outgrow_int32_without_wrapping():
    part = gather(as_counts(np.array([[2**30, 1]], np.int32)), reads={"tokens"})
    assert part.merge(part, part).per_term("tokens").tolist() == [3 * 2**30, 3]
