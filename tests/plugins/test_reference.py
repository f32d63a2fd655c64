"""Every name and pooling, with default and other parameters, against a plain implementation."""

from functools import cache

import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose

import termweight as tw

OTHER_VALUES = {
    "k": 0.3, "base": 10, "k1": 2, "b": 0.4, "delta": 0.2, "plus": 1.5, "power": 0.5, "alpha": 3,
    "z": 0.6, "lam": 5, "b0": 0.1, "eps": 0.7, "slope": 0.6, "clip": 0.2,
    "c": 7, "mu": 30, "gamma": 4,
}  # fmt: skip
TERMS = ["a", "of", "né", "ne\u0301e", "two words", "किताब", *("x" * n for n in range(3, 15))]
SHAPES = ["binary", "multi-class", "multi-label"]


@cache
def corpus(shape):
    """Counts, labels, the reference for them, and documents to weigh."""
    random = np.random.RandomState(SHAPES.index(shape))
    classes = (
        np.repeat([0, 1], [26, 14]) if shape == "binary" else np.repeat(range(4), [17, 12, 8, 3])
    )
    counts = random.poisson(random.gamma(0.6, 2, (4, len(TERMS)))[classes]).astype(float)
    counts[:, 0] += 1  # in every document
    counts[:, 1] = 0  # unseen in training
    counts[:, 2] = classes == 1  # a perfect marker
    counts[:, 3] = np.arange(40) == 5  # in one document
    counts[:, 4] = np.isin(np.arange(40), [0, 1, 27, 28])  # ties two classes of different sizes
    counts[:, 5:8] *= random.uniform(0.1, 1.5, (40, 3))
    labels = [{k} for k in classes.tolist()]
    if shape == "multi-class":
        counts[classes == 3] = 0  # a class with no tokens
    if shape == "multi-label":
        labels = [each | {random.randint(4)} for each in labels]
        labels[5], labels[30] = set(), set()
    documents = np.vstack([counts[::3], np.ones(len(TERMS)), np.zeros(len(TERMS))])
    expected = reference.Reference(counts.tolist(), labels, TERMS)
    return counts, labels if shape == "multi-label" else classes, expected, documents


def cases(*tables):
    """Each name with its defaults and, if it has parameters, with other values for them all."""
    for name in (name for table in tables for name in table):
        yield pytest.param(name, {}, "", id=name)
        fields = tw.factors()[name].__attrs_attrs__
        other = {f.name: f.default is False or OTHER_VALUES[f.name] for f in fields}
        if other:
            spelled = f"({','.join(f'{key}={value}' for key, value in other.items())})"
            yield pytest.param(name, other, spelled, id=name + spelled)


def fitted(scheme, shape, pos_label=None):
    counts, labels, _, _ = corpus(shape)
    return tw.TermWeighter(scheme, terms=TERMS, pos_label=pos_label).fit(counts, labels)


def assert_agree(actual, expected):
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(("name", "parameters", "spelled"), list(cases(reference.LOCAL)))
def test_local_factor(name, parameters, spelled):
    for shape in SHAPES:
        _, _, expected, documents = corpus(shape)
        weights = fitted(f"{name}{spelled}|none", shape).transform(documents).toarray()
        assert_agree(weights, [expected.local(name, row, **parameters) for row in documents])


@pytest.mark.parametrize(
    ("name", "parameters", "spelled"), list(cases(reference.UNSUPERVISED, reference.ALL_CLASS))
)
def test_factor_with_one_score_per_term(name, parameters, spelled):
    for shape in SHAPES:
        expected = corpus(shape)[2].per_term(name, **parameters)
        assert_agree(fitted(name + spelled, shape).global_weights_, expected)


@pytest.mark.parametrize(("name", "parameters", "spelled"), list(cases(reference.PER_CLASS)))
def test_per_class_factor_for_each_class_and_pooling(name, parameters, spelled):
    for shape in SHAPES:
        expected = corpus(shape)[2]
        for label in expected.members:
            weights = fitted(name + spelled, shape, label).global_weights_
            assert_agree(weights, expected.per_class(name, label, **parameters))
        for pooling in reference.POOLINGS:
            weights = fitted(f"{name}_{pooling}{spelled}", shape).global_weights_
            assert_agree(weights, expected.pooled(name, pooling, **parameters))


@pytest.mark.parametrize(("name", "parameters", "spelled"), list(cases(reference.NORMALISERS)))
def test_normaliser_of_signed_weights(name, parameters, spelled):
    for shape in SHAPES:
        _, _, expected, documents = corpus(shape)
        pidf = expected.per_term("pidf")
        rows = [expected.normalised(name, row * pidf, row, **parameters) for row in documents]
        assert_agree(fitted(f"tf*pidf|{name}{spelled}", shape).transform(documents).toarray(), rows)
