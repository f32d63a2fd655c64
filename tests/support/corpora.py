"""Small generated corpora, and a comparison of fitted vectorisers."""

import numpy as np


def labelled_texts(n_documents=120, n_classes=4, n_words=300, seed=0):
    """Zipfian words, each class favouring its own. Sorted by class."""
    draw = np.random.default_rng(seed)
    labels = np.sort(draw.integers(n_classes, size=n_documents))
    texts = []
    for label in labels:
        ranks = draw.zipf(1.3, draw.integers(30)) % n_words
        texts.append(" ".join(f"w{rank * (label + 1) % n_words}" for rank in ranks))
    return texts, [f"class {label}" for label in labels]


def doubtful_texts(n_documents, seed=0):
    """Distinct texts, of which some have too few words of their class's to tell it."""
    draw = np.random.default_rng(seed)
    labels = draw.integers(3, size=(n_documents, 1))
    shape = n_documents, 12
    own = 3 * draw.integers(15, size=shape) + labels
    words = np.where(draw.random(shape) < 0.4, own, draw.integers(90, size=shape))
    return [" ".join(f"w{k}" for k in row) for row in words], [f"class {k}" for (k,) in labels]


def assert_same_model(one, other, texts):
    assert one.get_feature_names_out().tolist() == other.get_feature_names_out().tolist()
    np.testing.assert_allclose(one.global_weights_, other.global_weights_, rtol=1e-12, atol=1e-12)
    assert abs(one.transform(texts) - other.transform(texts)).max() <= 1e-12
