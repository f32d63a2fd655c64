"""Which base models a classifier stacks.

Those of "auto" differ in what they read and how they learn, so that they err on different
documents. Each has a share: its expected part in the mixture, before any held-out evidence.
"""

from typing import NamedTuple

import attrs

from termweight.models.config import ClassifierConfig
from termweight.models.frames import Inputs
from termweight.models.naive_bayes import NaiveBayes
from termweight.models.problem import Learner
from termweight.models.stacking import confidence_in
from termweight.models.svm import APPROXIMATE, Svm
from termweight.models.targets import Targets
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.text.documents import running_sizes
from termweight.text.extractor import FeatureExtractor
from termweight.text.options import TextOptions

_SUPERVISED = "sublinear_tf*smooth_idf^0.5*igm^0.5"
_NBSVM, _PRESENCE = "binary*nb|none", "binary"
# In characters.
_TITLE, _LONG, _PARAGRAPH, _PAGE = 80, 200, 600, 1000
# The table of a per-class factor grows with the square of the classes.
_MOST_CLASSES_FOR_A_TABLE = 500
_FEW_FOR_A_CLASS, _FEW_IN_ALL = 50, 150
# With few documents in few classes, the other models gain little over TF-IDF, and vary more.
_FEW_CLASSES, _LEAST_USUAL_ODDS = 10, 0.6
# A large corpus gets fewer sizes of character n-gram, since it needs fewer.
_SIZES_FOR_LONG = ((3, 4), (4, 4))
_SIZES_FOR_SHORT = ((2, 4), *_SIZES_FOR_LONG)
_MOST_NGRAMS = 32_000_000
_COLUMN_SHARE = 0.25


class ModelSpec(NamedTuple):
    scheme: Scheme
    learner: Learner
    share: float


class GroupSpec(NamedTuple):
    """`column` is a frame's column, or None for the whole text."""

    extractor: FeatureExtractor
    models: list[ModelSpec]
    column: str | None = None

    @property
    def reads_only_the_start(self) -> bool:
        """Whether a banner or a greeting could fill all that it reads."""
        return self.extractor.analyzer.opening == _TITLE


def group_specs(
    config: ClassifierConfig, inputs: Inputs, targets: Targets, n_distinct: int
) -> list[GroupSpec]:
    """The first group reads the whole text with the user's own text options."""
    if config.schemes:
        models = [ModelSpec(each, config.learner or Svm(), 1.0) for each in config.schemes]
        groups = [GroupSpec(config.vectorizer.extractor, models)]
    else:
        groups = _auto(config, inputs, targets, n_distinct)
        models = groups[0].models[:1]
    share = _COLUMN_SHARE * _total_share(groups) / len(models)
    in_columns = [model._replace(share=share) for model in models]
    return groups + [GroupSpec(groups[0].extractor, in_columns, name) for name in inputs.texts]


def _total_share(groups: list[GroupSpec]) -> float:
    return sum(model.share for group in groups for model in group.models)


def _auto(
    config: ClassifierConfig, inputs: Inputs, targets: Targets, n_distinct: int
) -> list[GroupSpec]:
    own, documents = config.vectorizer.extractor, inputs.documents
    options, are_long = own.options, running_sizes(documents)[-1] > _LONG * len(documents)
    plain, n_classes = parse(DEFAULT_SCHEME), len(targets.learnt)
    supervised = parse(_SUPERVISED) if n_classes > 1 else plain
    # Class statistics of a few short texts are mostly noise.
    are_few = not (are_long or targets.is_multilabel) and n_distinct < _FEW_FOR_A_CLASS * n_classes

    def svm(scheme: Scheme, C: float, share: float) -> list[ModelSpec]:
        return [ModelSpec(scheme, config.learner or Svm(C, APPROXIMATE), share)]

    def characters(
        analyzer: str, choices: tuple[tuple[int, int], ...], opening: int
    ) -> FeatureExtractor:
        most = _MOST_NGRAMS / running_sizes(documents, opening)[-1]
        sizes = next((each for each in choices if each[1] - each[0] < most - 1), choices[-1])
        changed = attrs.evolve(options, analyzer=analyzer, ngram_range=sizes, stem=False)
        return FeatureExtractor.from_options(changed, opening)

    groups = [GroupSpec(own, svm(plain if are_few else supervised, 1, 0.45 if are_long else 0.25))]
    reads_words = options.analyzer == "word" and options.vocabulary is None
    adds_pairs = reads_words and own.analyzer.ngram_range == (1, 1)
    # Signed weights, and a cost tuned to them, would not suit every estimator.
    if config.learner is None and 1 < n_classes <= _MOST_CLASSES_FOR_A_TABLE:
        share = 0.04 if are_few else 0.1 if are_long else 0.15
        on_phrases = [
            *svm(parse(_NBSVM), 0.1, share),
            ModelSpec(parse(_PRESENCE), NaiveBayes(), share),
        ]
    else:
        on_phrases = svm(supervised, 2, 0.2) if adds_pairs else []
    if adds_pairs:
        groups.append(GroupSpec(FeatureExtractor.from_options(_with_pairs(options)), on_phrases))
    else:
        groups[0].models.extend(on_phrases)
    if not reads_words or own.analyzer.passes_objects:
        return groups
    if are_long:
        title = FeatureExtractor.from_options(options, _TITLE)
        groups.append(GroupSpec(title, svm(supervised, 1, 0.03)))
    if _hides_text(options):
        return groups
    if are_long:
        paragraph = characters("char_wb", _SIZES_FOR_LONG, _PARAGRAPH)
        groups.append(GroupSpec(paragraph, svm(supervised, 2, 0.15)))
    else:
        whole = characters("char", _SIZES_FOR_SHORT, _PAGE)
        share = 0.6 + 0.6 * n_classes / n_distinct if are_few else 0.2
        groups.append(
            GroupSpec(whole, svm(supervised if targets.is_multilabel else plain, 2, share))
        )
    if n_distinct < _FEW_IN_ALL:
        # So few documents can't show what is better than the usual TF-IDF of two-letter words.
        confidence = confidence_in(n_distinct)
        usual = FeatureExtractor.from_options(attrs.evolve(options, min_length=2))
        least = _LEAST_USUAL_ODDS if n_classes <= _FEW_CLASSES else 0
        share = _total_share(groups) * max((1 - confidence) / confidence, least)
        groups.append(GroupSpec(usual, [ModelSpec(plain, config.learner or Svm(), share)]))
    return groups


def _with_pairs(options: TextOptions) -> TextOptions:
    tokenizer = "unicode+punctuation" if options.tokenizer == "unicode" else options.tokenizer
    return attrs.evolve(options, tokenizer=tokenizer, ngram_range=(1, 2))


def _hides_text(options: TextOptions) -> bool:
    """Whether the user leaves out text that character n-grams would bring back."""
    chooses_words = options.token_pattern is not None or callable(options.tokenizer)
    return chooses_words or options.stop_words is not None or options.min_length > 1
