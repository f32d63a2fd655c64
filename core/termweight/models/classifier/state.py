"""All that a fitted `TermClassifier` knows, and its predictions."""

from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.errors import check_whole
from termweight._support.threads import run, thread_count
from termweight.models.classifier.abstaining import PrecisionCurve
from termweight.models.classifier.calibration import Calibration
from termweight.models.classifier.column_models import ColumnModel
from termweight.models.classifier.inputs import Inputs, Schema
from termweight.models.classifier.label_decoder import LabelDecoder
from termweight.models.classifier.stacking import HeldOutScore, Stacker
from termweight.models.linear.base_model import BaseModel
from termweight.models.linear.scoring import LinearModels
from termweight.models.linear.targets import Targets
from termweight.statistics.sparse import SparseRows
from termweight.text.counting import coverage
from termweight.text.documents import running_sizes
from termweight.text.extractor import FeatureExtractor
from termweight.text.vocabulary import Vocabulary

_SCORES_PER_BATCH, _DOCUMENTS_PER_BATCH = 1 << 20, 1 << 13
_FEW_DOCUMENTS, _SMALLEST_CHUNK, _LARGEST_CHUNK = 16, 1 << 15, 1 << 18

# From some rows and a number of threads to a result for each row.
type Work = Callable[[Inputs, int | None], Array]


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

    def count(self, inputs: Inputs, n_jobs: int | None) -> SparseRows:
        return self.extractor.count(inputs.column(self.column), self.terms, n_jobs)


@attrs.frozen(eq=False)
class ClassifierState:
    """`stacker` makes decision scores of the base models' scores, the `column_models`' last.

    `threshold` is the probability from which one of several labels is given; otherwise None.
    """

    schema: Schema
    groups: tuple[FeatureGroup, ...]
    column_models: tuple[ColumnModel, ...]
    targets: Targets
    decoder: LabelDecoder
    stacker: Stacker
    calibration: Calibration
    threshold: float | None
    held_out: HeldOutScore | None
    precision_curve: PrecisionCurve | None = None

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

    def predict(self, X: Any, n_jobs: int | None = None) -> Any:
        """Labels, in the form that training was given."""
        return self.decoder.decode(self.decisions(X, n_jobs))

    def decisions(self, X: Any, n_jobs: int | None = None) -> Array:
        """Indices among the sorted classes; for several labels, a boolean indicator matrix."""
        return self._mapped(lambda rows, n: self.targets.decide(self.scores(rows, n)), X, n_jobs)

    def decision_function(self, X: Any, n_jobs: int | None = None) -> FloatArray:
        order = 1 if self.targets.is_binary else self.decoder.order
        return self._mapped(lambda rows, n: self.scores(rows, n).take(order, axis=1), X, n_jobs)

    def probabilities(self, X: Any, n_jobs: int | None = None) -> FloatArray:
        """Of shape (documents, classes), in the order of `classes`."""
        return self._mapped(self.probabilities_of, X, n_jobs)

    def top_k(
        self, X: Any, k: int = 3, threshold: float = 0, n_jobs: int | None = None
    ) -> list[list[tuple[Any, float]]]:
        """For each document, its likeliest labels with their probabilities, the best first."""
        check_whole("k", k)
        if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise ValueError(f"threshold must be a probability, from 0 to 1, not {threshold!r}.")
        classes, results = self.classes.tolist(), []
        for probabilities in self.in_batches(self.probabilities_of, self.read(X), n_jobs):
            best = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
            chosen = np.take_along_axis(probabilities, best, axis=1)
            results += [
                [(classes[i], p) for i, p in zip(*row, strict=True) if p >= threshold]
                for row in zip(best.tolist(), chosen.tolist(), strict=True)
            ]
        return results

    def scores(self, inputs: Inputs, n_jobs: int | None = None) -> FloatArray:
        """The decision scores, of shape (documents, classes), with the classes sorted."""
        return self._scored(inputs, n_jobs)[0]

    def probabilities_of(self, inputs: Inputs, n_jobs: int | None = None) -> FloatArray:
        """Of shape (documents, classes), in the order of `classes`."""
        scores, counts, by_column = self._scored(inputs, n_jobs)
        coverages, of_columns = np.array(list(map(coverage, counts))), self._mixed(by_column)
        probabilities = self.calibration.probabilities(
            scores, self.threshold, coverages, of_columns
        )
        return probabilities.take(self.decoder.order, axis=1)

    def decide(self, probabilities: FloatArray) -> Array:
        """What `decisions` gives, but in the order of `classes`."""
        return probabilities > self.threshold if self.threshold else probabilities.argmax(axis=1)

    def _scored(
        self, inputs: Inputs, n_jobs: int | None
    ) -> tuple[FloatArray, list[SparseRows], list[FloatArray]]:
        """The decision scores, each group's counts, and each column model's scores."""
        counts, by_model = [], []
        for group in self.groups:
            counts.append(group.count(inputs, n_jobs))
            by_model += [model.scores(counts[-1], n_jobs) for model in group.models]
        by_column = [model.scores(inputs) for model in self.column_models]
        scores = self.stacker.combine(by_model + by_column)
        # Without terms, the intercepts would choose whichever class has the shortest texts.
        is_one_with_terms = len(scores) == 1 and len(counts[0].data)
        if len(by_model) > 1 and not is_one_with_terms and self.calibration.fallback:
            usual = self.calibration.scores_without_terms(self.threshold) + self._mixed(by_column)
            has_no_terms = np.diff(sum(each.indptr for each in counts)) == 0
            scores = np.where(has_no_terms[:, None], usual, scores)
        return scores, counts, by_column

    def _mixed(self, by_column: list[FloatArray]) -> Any:
        """The column models' part of the decision scores."""
        pairs = zip(self.weighed_columns(), by_column, strict=True)
        return sum(weight * scores for (_, weight), scores in pairs)

    def in_batches(self, work: Work, inputs: Inputs, n_jobs: int | None = None) -> Iterator[Array]:
        """`work` of so few documents at a time that memory does not grow with their number."""
        for start in range(0, max(1, len(inputs)), size := self._batch_size):
            yield self._in_threads(work, inputs.take(slice(start, start + size)), n_jobs)

    @property
    def _batch_size(self) -> int:
        return max(1, min(_DOCUMENTS_PER_BATCH, _SCORES_PER_BATCH // len(self.decoder.order)))

    def _mapped(self, work: Work, X: Any, n_jobs: int | None) -> Array:
        inputs = self.read(X)
        if len(inputs) < _FEW_DOCUMENTS:
            return work(inputs, n_jobs)
        results, done = np.empty(0), 0
        for part in self.in_batches(work, inputs, n_jobs):
            if not done:
                results = np.empty((len(inputs), *part.shape[1:]), part.dtype)
            results[done : done + len(part)] = part
            done += len(part)
        return results

    def _in_threads(self, work: Work, inputs: Inputs, n_jobs: int | None) -> Array:
        """Each thread takes some documents through every model, while they are in its cache."""
        sizes = running_sizes(inputs.documents)
        if sizes[-1] <= _SMALLEST_CHUNK or not self._gains_by_chunks:
            return work(inputs, n_jobs)
        per_thread = int(sizes[-1]) // thread_count(n_jobs)
        spans = blocks(sizes, min(max(per_thread, _SMALLEST_CHUNK), _LARGEST_CHUNK))
        return np.concatenate(run(lambda span: work(inputs.take(slice(*span)), 1), spans, n_jobs))

    @property
    def _gains_by_chunks(self) -> bool:
        """The user's code may not be thread-safe, and each chunk would stem its words again."""
        analyzers = (group.extractor.analyzer for group in self.groups)
        return not any(each.runs_python or each.stem_language for each in analyzers) and all(
            isinstance(model.scorer, LinearModels) for _, model, _ in self.base_models()
        )
