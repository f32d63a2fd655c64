"""The members of "auto". They differ in what they read and how they learn, so that they err
on different documents; the blend then learns from held-out folds how far to trust each."""

from __future__ import annotations

from typing import Any

import attrs

from termweight.estimators.classifying.member import Voting
from termweight.estimators.classifying.svm import Svm
from termweight.estimators.classifying.targets import Targets
from termweight.estimators.classifying.training import Entrant, Lineup
from termweight.fitting.config import VectorizerConfig
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.statistics.labels import Labels
from termweight.text.documents import running_sizes
from termweight.text.extractor import FeatureExtractor
from termweight.text.options import TextOptions

_SUPERVISED = "sublinear_tf*smooth_idf^0.5*igm^0.5"
_NBSVM = "binary*nb|none"
_PRESENCE, _NAIVE_BAYES = "binary", "nb(alpha=0.1)"
# In characters: about a title, a first sentence or two, and a few paragraphs.
_TITLE, _LEAD, _PAGE = 80, 200, 1000
# The table of a per-class factor grows with the square of the classes.
_MOST_CLASSES_FOR_A_TABLE = 500


def is_auto(scheme: Any) -> bool:
    return isinstance(scheme, str) and scheme.strip().lower() == "auto"


def parse_listed(scheme: Any) -> Scheme:
    """One of several schemes, where a user may have tried "auto"."""
    if is_auto(scheme):
        raise ValueError(
            '"auto" is a blend of models, not a scheme, so it only stands alone, in '
            'TermClassifier("auto"). To measure it, pass that to cross_val_score.'
        )
    return parse(scheme)


def auto_lineup(
    config: VectorizerConfig, documents: list[Any], labels: Labels, estimator: Any
) -> Lineup:
    """The user's own text options come first. `estimator` replaces the SVMs, unless it is None."""
    n_classes = len(Targets.of(labels).learnt)
    scheme = parse(_SUPERVISED if n_classes > 1 else DEFAULT_SCHEME)

    def pooled(cost: float) -> Entrant:
        return Entrant(scheme, Svm(cost).rough() if estimator is None else estimator)

    options, own = config.extractor.options, config.extractor
    reads_words = options.analyzer == "word" and options.vocabulary is None
    lineup = {own: [pooled(1)]}
    phrases = own
    if reads_words and own.analyzer.ngram_range == (1, 1):
        phrases = FeatureExtractor.from_options(_phrase_options(options))
    # Signed weights, and a cost tuned to them, would not suit every estimator.
    if estimator is None and 1 < n_classes <= _MOST_CLASSES_FOR_A_TABLE:
        lineup.setdefault(phrases, []).extend(
            [
                Entrant(parse(_NBSVM), Svm(0.1).rough()),
                Entrant(parse(_PRESENCE), Voting(parse(_NAIVE_BAYES))),
            ]
        )
    elif phrases is not own:
        lineup[phrases] = [pooled(2)]
    if not reads_words or own.analyzer.passes_objects:
        return lineup
    are_long = running_sizes(documents)[-1] > _LEAD * len(documents)
    if are_long:
        lineup[FeatureExtractor.from_options(options, _TITLE)] = [pooled(1)]
    if not _hides_text(options):
        lineup[
            FeatureExtractor.from_options(_character_options(options, "char", (2, 5)), _LEAD)
        ] = [pooled(2)]
        if are_long:
            lineup[
                FeatureExtractor.from_options(_character_options(options, "char_wb", (3, 4)), _PAGE)
            ] = [pooled(2)]
    return lineup


def _phrase_options(options: TextOptions) -> TextOptions:
    tokenizer = "unicode+punctuation" if options.tokenizer == "unicode" else options.tokenizer
    return attrs.evolve(options, tokenizer=tokenizer, ngram_range=(1, 2))


def _character_options(options: TextOptions, analyzer: str, sizes: tuple[int, int]) -> TextOptions:
    return attrs.evolve(options, analyzer=analyzer, ngram_range=sizes, stem=False)


def _hides_text(options: TextOptions) -> bool:
    """Whether the user leaves out text that character n-grams would bring back."""
    chooses_words = options.token_pattern is not None or callable(options.tokenizer)
    return chooses_words or options.stop_words is not None or options.min_length > 1
