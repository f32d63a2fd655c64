"""Which base models a classifier stacks. Every choice that is special to "auto" is made here.

Its models differ in what they read and how they learn, so that they err on different documents.
Each has a share: its expected part in the mixture, before any held-out evidence.
"""

from typing import NamedTuple

import attrs

from termweight.models.classifier.config import ClassifierConfig
from termweight.models.linear.base_model import Learner
from termweight.models.linear.naive_bayes import NaiveBayes
from termweight.models.linear.svm import APPROXIMATE, Svm
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.text.extractor import FeatureExtractor
from termweight.text.options import TextOptions

_SUPERVISED = "sublinear_tf*smooth_idf^0.5*igm^0.5"
_NBSVM, _NBSVM_COST = "binary*nb|none", 0.1
# The table of a per-class factor grows with the square of the classes.
_MOST_CLASSES_FOR_A_TABLE = 500
# Character n-grams are read from this many characters at the start of each document.
OPENING = 250
# Beyond this many n-grams in all, the shortest are left out, to bound the memory.
_MOST_NGRAMS = 32_000_000
# A larger vocabulary of pairs or characters loses the terms that only one document has.
MOST_TERMS_WITH_SINGLETONS = 200_000
# On Dask, a corpus of more characters than this gets only the model of its commonest words.
HUGE_CORPUS, WORDS_OF_A_HUGE_CORPUS = 100_000_000, 250_000
# Each coefficient is rounded to one of so many steps on either side of 0, and so takes a byte.
LEVELS = 127


class ModelSpec(NamedTuple):
    scheme: Scheme
    learner: Learner
    share: float = 1.0


class GroupSpec(NamedTuple):
    """Models that read the same terms. `column` is a frame's column, or None for the whole text."""

    extractor: FeatureExtractor
    models: list[ModelSpec]
    column: str | None = None


def group_specs(config: ClassifierConfig, n_classes: int, n_characters: int) -> list[GroupSpec]:
    """The first group reads the text with the user's own options.

    `n_characters` counts those in the `OPENING` of every document.
    """
    own, options = config.vectorizer.extractor, config.vectorizer.extractor.options
    if config.schemes:
        return [GroupSpec(own, [ModelSpec(s, config.learner or Svm()) for s in config.schemes])]
    svm, plain = config.learner or Svm(tolerance=APPROXIMATE), parse(DEFAULT_SCHEME)
    on_words = ModelSpec(parse(_SUPERVISED) if n_classes > 1 else plain, svm)
    # Signed weights, and a cost that is chosen for them, would not suit every estimator.
    on_pairs = []
    if config.learner is None and 1 < n_classes <= _MOST_CLASSES_FOR_A_TABLE:
        nbsvm = ModelSpec(parse(_NBSVM), Svm(_NBSVM_COST, APPROXIMATE), 0.5)
        on_pairs = [nbsvm, ModelSpec(parse("binary"), NaiveBayes(), 0.5)]

    reads_words = options.analyzer == "word" and options.vocabulary is None
    if reads_words and own.analyzer.ngram_range == (1, 1):
        pairs = FeatureExtractor.from_options(_with_pairs(options))
        groups = [GroupSpec(own, [on_words]), GroupSpec(pairs, on_pairs or [on_words])]
    else:
        groups = [GroupSpec(own, [on_words, *on_pairs])]
    if reads_words and not own.analyzer.passes_objects and not _hides_text(options):
        n_sizes = min(3, max(1, _MOST_NGRAMS // max(1, n_characters)))
        changed = attrs.evolve(options, analyzer="char", ngram_range=(5 - n_sizes, 4), stem=False)
        characters = FeatureExtractor.from_options(changed, OPENING)
        groups.append(GroupSpec(characters, [ModelSpec(plain, svm)]))
    return groups


def self_trained_specs(specs: list[GroupSpec]) -> list[GroupSpec]:
    """The models that also learn from unlabelled documents: of the first terms, and of characters.

    They weigh terms without labels, since theirs are guesses. Together they have the share that
    all of `specs` have.
    """
    extractors = [specs[0].extractor, *(s.extractor for s in specs if s.extractor.analyzer.opening)]
    share = sum(model.share for spec in specs for model in spec.models) / len(extractors)
    model = ModelSpec(parse(DEFAULT_SCHEME), Svm(tolerance=APPROXIMATE), share)
    return [GroupSpec(extractor, [model]) for extractor in extractors]


def _with_pairs(options: TextOptions) -> TextOptions:
    tokenizer = "unicode+punctuation" if options.tokenizer == "unicode" else options.tokenizer
    return attrs.evolve(options, tokenizer=tokenizer, ngram_range=(1, 2))


def _hides_text(options: TextOptions) -> bool:
    """Whether the user leaves out text that character n-grams would bring back."""
    chooses_words = options.token_pattern is not None or callable(options.tokenizer)
    return chooses_words or options.stop_words is not None or options.min_length > 1
