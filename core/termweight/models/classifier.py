"""All that a fitted `TermClassifier` knows, and its predictions."""

from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.threads import run, thread_count
from termweight.models.base_model import BaseModel
from termweight.models.calibration import Calibration
from termweight.models.dense import ColumnModel
from termweight.models.frames import Inputs, Schema
from termweight.models.label_decoder import LabelDecoder
from termweight.models.linear import LinearModels
from termweight.models.stacking import Stacker
from termweight.models.targets import Targets
from termweight.text.documents import running_sizes
from termweight.text.extractor import FeatureExtractor
from termweight.text.vocabulary import Vocabulary

_SCORES_PER_BATCH, _DOCUMENTS_PER_BATCH = 1 << 20, 1 << 13
_FEW_DOCUMENTS, _SMALLEST_CHUNK, _LARGEST_CHUNK = 16, 1 << 15, 1 << 18


class HeldOutScore(NamedTuple):
    """How the classifier did on training documents that were held out from it.

    Attributes
    ----------
    metric : "accuracy", or "micro_f1" for several labels.
    value : the score, from 0 to 1.
    n_documents : how many distinct documents it was measured on.
    """

    metric: str
    value: float
    n_documents: int


@attrs.frozen(eq=False)
class FeatureGroup:
    """The base models that share a vocabulary, and so one count of each document.

    `column` is the frame's column that they read, or None for the whole text.
    """

    extractor: FeatureExtractor
    column: str | None
    terms: Vocabulary
    models: tuple[BaseModel, ...]

    def __str__(self) -> str:
        return str(self.extractor) + ("" if self.column is None else f" of {self.column!r}")


@attrs.frozen(eq=False)
class ClassifierState:
    """`stacker` makes decision scores of the base models' scores, the `column_models`' last.

    `threshold` is the probability from which one of several labels is given; otherwise None.
    """

    schema: Schema
    groups: tuple[FeatureGroup, ...]
    column_models: tuple[ColumnModel, ...]
    stacker: Stacker
    calibration: Calibration
    targets: Targets
    decoder: LabelDecoder
    threshold: float | None
    held_out: HeldOutScore | None

    @property
    def classes(self) -> Array:
        """In the order of the columns of `probabilities`."""
        return np.asarray(self.decoder.classes[self.decoder.order])

    @property
    def members(self) -> list[tuple[str, str, float]]:
        """The terms, scheme and weight of each model whose scores are added."""
        members = [(str(group), str(model), weight) for group, model, weight in self.base_models()]
        return members + [(*model.description, weight) for model, weight in self.weighed_columns()]

    def weighed_columns(self) -> list[tuple[ColumnModel, float]]:
        """Each of `column_models`, with its weight in the decision score."""
        weights = self.stacker.weights[len(self.stacker.weights) - len(self.column_models) :]
        return list(zip(self.column_models, weights.tolist(), strict=True))

    def base_models(self) -> list[tuple[FeatureGroup, BaseModel, float]]:
        """Each, with its group and its weight in the decision score."""
        weights = iter(self.stacker.weights.tolist())
        return [(group, model, next(weights)) for group in self.groups for model in group.models]

    def read(self, X: Any) -> Inputs:
        """`X` holds documents, or is a frame."""
        return self.schema.read(X, self.groups[0].extractor.analyzer.any_object)

    def scores(self, inputs: Inputs, n_jobs: int | None = None) -> FloatArray:
        """Of shape (documents, classes), with the classes sorted. All are worked out at once."""
        if len(inputs) < _FEW_DOCUMENTS or not self._is_thread_safe:
            return self._scores(inputs, n_jobs)
        # Each thread takes some documents through every model, while they are in its cache.
        sizes = running_sizes(inputs.documents)
        if sizes[-1] <= _SMALLEST_CHUNK:
            return self._scores(inputs, n_jobs)
        share = int(sizes[-1]) // thread_count(n_jobs)
        spans = blocks(sizes, min(max(share, _SMALLEST_CHUNK), _LARGEST_CHUNK))
        scores = np.empty((len(inputs), len(self.decoder.order)))

        def score(rows: slice) -> None:
            scores[rows] = self._scores(inputs.take(rows), 1)

        run(score, [slice(*span) for span in spans], n_jobs)
        return scores

    @property
    def _is_thread_safe(self) -> bool:
        """And gains by it: stems would be worked out anew for each chunk."""
        analyzers = (group.extractor.analyzer for group in self.groups)
        return not any(each.runs_python or each.stem_language for each in analyzers) and all(
            isinstance(model.scorer, LinearModels) for _, model, _ in self.base_models()
        )

    def _scores(self, inputs: Inputs, n_jobs: int | None) -> FloatArray:
        scores = []
        for group in self.groups:
            counts = group.extractor.count(inputs.column(group.column), group.terms, n_jobs)
            scores += [model.scores(counts, n_jobs) for model in group.models]
        scores += [model.scores(inputs) for model in self.column_models]
        return self.stacker.combine(scores)

    def decisions(self, X: Any, n_jobs: int | None = None) -> Array:
        """Indices among the sorted classes; for several labels, a boolean indicator matrix."""
        return self._mapped(self.targets.decide, X, n_jobs)

    def predict(self, X: Any, n_jobs: int | None = None) -> Any:
        """Labels, in the form that training was given."""
        return self.decoder.decode(self.decisions(X, n_jobs))

    def decision_function(self, X: Any, n_jobs: int | None = None) -> FloatArray:
        if self.targets.is_binary:
            return self._mapped(lambda scores: scores[:, 1].copy(), X, n_jobs)
        return self._mapped(lambda scores: scores.take(self.decoder.order, axis=1), X, n_jobs)

    def probabilities(self, X: Any, n_jobs: int | None = None) -> FloatArray:
        """Of shape (documents, classes), in the order of `classes`."""
        return self._mapped(self.probabilities_of, X, n_jobs)

    def probabilities_of(self, scores: FloatArray) -> FloatArray:
        probabilities = self.calibration.probabilities(scores, self.threshold)
        return probabilities.take(self.decoder.order, axis=1)

    def top_k(
        self, X: Any, k: int = 3, threshold: float = 0, n_jobs: int | None = None
    ) -> list[list[tuple[Any, float]]]:
        """For each document, its likeliest labels with their probabilities, the best first."""
        if not isinstance(k, Integral) or isinstance(k, bool) or k < 1:
            raise ValueError(f"k must be a whole number from 1, not {k!r}.")
        if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise ValueError(f"threshold must be a probability, from 0 to 1, not {threshold!r}.")
        classes, results = self.classes.tolist(), []
        for scores in self.scores_in_batches(self.read(X), n_jobs):
            probabilities = self.probabilities_of(scores)
            best = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
            chosen = np.take_along_axis(probabilities, best, axis=1)
            results += [
                [(classes[i], p) for i, p in zip(*row, strict=True) if p >= threshold]
                for row in zip(best.tolist(), chosen.tolist(), strict=True)
            ]
        return results

    def scores_in_batches(self, inputs: Inputs, n_jobs: int | None = None) -> Iterator[FloatArray]:
        """So few documents at a time that memory does not grow with their number."""
        for start in range(0, max(1, len(inputs)), size := self._batch_size):
            yield self.scores(inputs.take(slice(start, start + size)), n_jobs)

    @property
    def _batch_size(self) -> int:
        return max(1, min(_DOCUMENTS_PER_BATCH, _SCORES_PER_BATCH // len(self.decoder.order)))

    def _mapped(self, convert: Callable[[FloatArray], Array], X: Any, n_jobs: int | None) -> Array:
        inputs = self.read(X)
        if len(inputs) <= self._batch_size:
            return convert(self.scores(inputs, n_jobs))
        results, done = np.empty(0), 0
        for part in map(convert, self.scores_in_batches(inputs, n_jobs)):
            if not done:
                results = np.empty((len(inputs), *part.shape[1:]), part.dtype)
            results[done : done + len(part)] = part
            done += len(part)
        return results
