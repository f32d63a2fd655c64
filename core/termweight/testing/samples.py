"""The small corpora that the checks try a factor on."""

from functools import cache, cached_property

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.counts import LARGEST_COUNT, SMALLEST_COUNT, as_counts
from termweight.statistics.gathering import Statistics, gather
from termweight.statistics.labels import as_labels
from termweight.statistics.sparse import SparseRows
from termweight.statistics.traits import OPTIONAL_STATISTICS

_TERMS = (
    "the",
    "a",
    "é",
    "e\u0301",
    "",
    "two words",
    "猫",
    "👍",
    "x" * 300,
    "NASA",
    "2024",
    "unseen",
)


@attrs.frozen(eq=False, slots=False)
class Sample:
    """A corpus to fit on, and documents to weigh.

    Attributes
    ----------
    description : what is particular about it, to end the sentence "It fails on ...".
    counts : the training counts, of shape (documents, terms).
    membership : which classes hold each document, of shape (documents, classes).
    documents : the counts to weigh. No row is empty, and some hold a term unseen in training.
    scales : a global weight for each term, which makes the rows that a normaliser sees.
    batches : in how many parts the statistics are gathered, before they are merged.
    copies : how many times over the statistics hold each document.
    """

    description: str
    counts: FloatArray
    membership: Array
    documents: FloatArray
    terms: Array
    scales: FloatArray
    batches: int = 1
    copies: int = 1

    def corpus(self) -> CorpusStatistics:
        """A new one each time, so that no factor can spoil it for another."""
        return CorpusStatistics(self._statistics, self.terms.tolist())

    @cached_property
    def reversed_rows(self) -> Sample:
        return attrs.evolve(
            self,
            counts=self.counts[::-1],
            membership=self.membership[::-1],
            documents=self.documents[::-1],
        )

    @cached_property
    def reversed_terms(self) -> Sample:
        return attrs.evolve(
            self,
            counts=self.counts[:, ::-1],
            documents=self.documents[:, ::-1],
            terms=self.terms[::-1],
            scales=self.scales[::-1],
        )

    @cached_property
    def reversed_classes(self) -> Sample:
        return attrs.evolve(self, membership=self.membership[:, ::-1])

    @cached_property
    def in_batches(self) -> Sample:
        return attrs.evolve(self, batches=3)

    @cached_property
    def _statistics(self) -> Statistics:
        first, *others = (
            gather(
                as_counts(self.counts[rows]), as_labels(self.membership[rows]), OPTIONAL_STATISTICS
            )
            for rows in np.array_split(np.arange(len(self.counts)), self.batches)
        )
        return _copied(first.merge(*others), self.copies)


def _copied(statistics: Statistics, copies: int) -> Statistics:
    def times(name: str, table: SparseRows) -> SparseRows:
        data = table.data if name == "max_tf" else table.data * float(copies)
        return SparseRows(table.indptr, table.indices, data, table.n_columns)

    return Statistics(
        statistics.n_documents * copies,
        {name: times(name, table) for name, table in statistics.overall.items()},
        {name: times(name, table) for name, table in statistics.by_class.items()},
        statistics.classes,
        statistics.class_sizes * copies,
    )


def _sample(description: str, counts: Array, membership: Array, copies: int = 1) -> Sample:
    n_terms = counts.shape[1]
    counts = np.pad(counts, ((0, 0), (0, 1)))
    largest = max(1.0, counts.max())
    new = [np.ones(n_terms + 1), np.eye(n_terms + 1)[-1], np.eye(n_terms + 1)[0] * largest]
    documents = np.vstack([counts[counts.any(axis=1)], *new])
    terms = np.array(_TERMS[:n_terms] + _TERMS[-1:], object)
    scales = np.append(np.resize([1.0, -2.0, 0.5], n_terms), 0.0)
    return Sample(description, counts, membership, documents, terms, scales, copies=copies)


def _one_of(sizes: list[int]) -> Array:
    return np.eye(len(sizes), dtype=bool).repeat(sizes, axis=0)


@cache
def ordinary_samples() -> tuple[Sample, ...]:
    """Corpora in which the classes differ in size, and two terms have the same statistics."""
    random = np.random.RandomState(0)
    counts = random.poisson(np.linspace(2.5, 0.3, 9), (18, 9)).astype(np.float64)
    three = _one_of([8, 6, 4])
    tied = np.isin(np.arange(18), [0, 1, 8, 9, 14])
    counts = np.column_stack([counts, tied, tied])
    several = three | (random.rand(18, 3) < 0.25)
    several[[2, 11]] = False
    fractions = counts * random.uniform(0.1, 2, counts.shape)
    return (
        _sample("three classes", counts, three),
        _sample("two classes and fractional counts", fractions, _one_of([11, 7])),
        _sample("multi-label data", counts, several),
    )


@cache
def extreme_samples() -> tuple[Sample, ...]:
    """Corpora with every pattern of empty cells, and the smallest and largest numbers."""
    some_in = [[0, 0], [1, 0], [3, 1]]
    cells = np.array([own + other for own in some_in for other in some_in][1:], np.float64).T
    two, present = _one_of([2, 2]), cells > 0
    mixed = np.where(cells > 1, LARGEST_COUNT, SMALLEST_COUNT) * present
    empty_class = np.vstack([cells, np.zeros(cells.shape[1])])
    unlabelled = np.array([[1, 0], [1, 1], [0, 0], [0, 0]], bool)
    return (
        _sample("terms in none, some or all of a class's documents", cells, two),
        _sample("two documents", cells[1:3], _one_of([1, 1])),
        _sample("a single term", np.ones((4, 1)), two),
        _sample("a class of empty documents", empty_class, _one_of([2, 2, 1])),
        _sample("documents with no label", cells, unlabelled),
        _sample("2**48 documents", cells, two, copies=2**46),
        _sample(f"counts of {SMALLEST_COUNT}", present * SMALLEST_COUNT, two),
        _sample(f"counts of {LARGEST_COUNT}", present * LARGEST_COUNT, two),
        _sample(f"counts of both {SMALLEST_COUNT} and {LARGEST_COUNT}", mixed, two),
    )


@cache
def one_document() -> Sample:
    """The smallest corpus, for factors that need no labels."""
    return _sample("one document", np.array([[1.0, 2.0]]), np.array([[True, False]]))
