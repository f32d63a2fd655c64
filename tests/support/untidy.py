"""Seeded untidy variants of a labelled corpus, and the pipelines that "auto" must keep up with."""

from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

SIZE = 1000
BOILERPLATE = (
    "CAUTION: This message came from outside the organisation. Do not click links or open "
    "attachments unless you recognise the sender and know that the content is safe. Report "
    "anything suspicious to the service desk.\n\n"
)


class Sample(NamedTuple):
    texts: np.ndarray
    labels: np.ndarray

    def take(self, rows):
        return Sample(self.texts[rows], self.labels[rows])

    def plus(self, texts, labels):
        return Sample(np.append(self.texts, objects(texts)), np.append(self.labels, labels))

    def rewritten(self, rewrite):
        return Sample(objects(map(rewrite, self.texts)), self.labels)


def objects(values):
    return np.fromiter(values, object)


def plain_pipeline():
    return make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))


def union_pipeline():
    words = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2))
    characters = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5))
    return make_pipeline(make_union(words, characters), LinearSVC(random_state=0))


def first(sample, size=SIZE):
    return sample.take(slice(size))


def with_class_sizes(sample, sizes):
    """The classes, from the commonest down, get these sizes, as far as they have documents."""
    classes, counts = np.unique(sample.labels, return_counts=True)
    by_size = classes[np.argsort(-counts, kind="stable")]
    rows = [np.flatnonzero(sample.labels == k)[:n] for k, n in zip(by_size, sizes, strict=False)]
    return sample.take(np.sort(np.concatenate(rows)))


def small(train, test, draw):
    return first(train, 500), test


def stray_labels(train, test, draw):
    train = first(train, 500)
    labels = train.labels.copy()
    labels[:3] = [f"{label} typo {i}" for i, label in enumerate(labels[:3])]
    return Sample(train.texts, labels), test


def copies(train, test, draw):
    train = first(train, 600)
    return train.take(np.repeat(np.arange(600), np.minimum(draw.zipf(2.5, 600), 50))), test


def conflicting_copies(train, test, draw):
    train = first(train, 800)
    classes = np.unique(train.labels)
    wrong = [draw.choice(classes[classes != label]) for label in train.labels[:200]]
    return train.plus([text + " " for text in train.texts[:200]], objects(wrong)), test


def ticket_numbers(train, test, draw):
    def numbered(text):
        return f"{text} ticket {draw.integers(10**6)}"

    return train.take(np.arange(1500) % 300).rewritten(numbered), test.rewritten(numbered)


def augmented_copies(train, test, draw):
    """Sixteen copies of each text, each without a few of its characters."""

    def misspelt(text):
        return "".join(compress(text, draw.random(len(text)) > 0.03))

    return train.take(np.arange(1600) % 100).rewritten(misspelt), test


def signatures(train, test, draw):
    """Each text ends with one of 150 signatures, which has nothing to do with its label."""
    letters = draw.integers(97, 123, (150, 25, 7), np.uint8)
    endings = [" ".join(word.tobytes().decode() for word in each) for each in letters]

    def signed(text):
        return f"{text} -- {endings[draw.integers(150)]}"

    return first(train, 800).rewritten(signed), test.rewritten(signed)


def recurring_texts(train, test, draw):
    """Half of the test set repeats the training set, as the training set repeats itself."""
    train = train.take(draw.integers(500, size=SIZE))
    again = train.take(draw.integers(SIZE, size=len(test.texts) // 2))
    return train, first(test, len(again.texts)).plus(*again)


def few_examples(size, train, test, draw):
    return with_class_sizes(train, [size] * SIZE), test


def mostly_single_examples(train, test, draw):
    n_larger = min(5, len(set(train.labels)) // 2)
    return with_class_sizes(train, [5] * n_larger + [1] * SIZE), test


def skew(train, test, draw):
    largest = min(600, np.unique(train.labels, return_counts=True)[1].max())
    return with_class_sizes(train, [max(2, largest // k**2) for k in range(1, SIZE)]), test


def label_noise(train, test, draw):
    train = first(train)
    random_labels = draw.choice(np.unique(train.labels), SIZE)
    return Sample(
        train.texts, np.where(draw.random(SIZE) < 0.25, random_labels, train.labels)
    ), test


def boilerplate_at_test(train, test, draw):
    return first(train), test.rewritten(BOILERPLATE.__add__)


def boilerplate_throughout(train, test, draw):
    return first(train).rewritten(BOILERPLATE.__add__), test.rewritten(BOILERPLATE.__add__)


def empty_texts(train, test, draw):
    return first(train).rewritten(lambda text: text if draw.random() > 0.15 else ""), test


def shorter_at_test(train, test, draw):
    return first(train), test.rewritten(lambda text: text[len(text) // 2 :])


FEW_EXAMPLES = {f"{n} a class": partial(few_examples, n) for n in (1, 2, 5, 10, 20)}
VARIANTS = FEW_EXAMPLES | {
    each.__name__.replace("_", " "): each
    for each in (
        *(mostly_single_examples, small, stray_labels, skew, label_noise, empty_texts),
        *(copies, conflicting_copies, ticket_numbers, augmented_copies, recurring_texts),
        *(boilerplate_at_test, boilerplate_throughout, signatures, shorter_at_test),
    )
}


def variant(name, split, seed):
    """A training and a test `Sample`, from (texts, test texts, labels, test labels)."""
    draw = np.random.default_rng(seed)
    train, test = (
        Sample(objects(texts), objects(labels)).take(draw.permutation(len(texts)))
        for texts, labels in (split[::2], split[1::2])
    )
    return VARIANTS[name](train, first(test), draw)
