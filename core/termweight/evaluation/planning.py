"""Making the hold-outs of a comparison, one split at a time so that memory stays bounded."""

from collections.abc import Iterator, Mapping, Sequence

import attrs

from termweight._support.arrays import Array
from termweight.evaluation.dataset import Dataset
from termweight.evaluation.hold_out import CountedHoldOut, HoldOut, TextHoldOut
from termweight.evaluation.running import Task
from termweight.evaluation.splitting import Split, Splitter
from termweight.fitting.counted import CountedCorpus
from termweight.fitting.pruning import Pruning
from termweight.schemes.scheme import Scheme


@attrs.frozen(eq=False)
class TaskBuilder:
    """`schemes` are all that will be fitted."""

    data: Dataset
    counted: CountedCorpus | None
    schemes: Sequence[Scheme]
    splitter: Splitter
    n_inner_folds: int
    metric: str
    n_jobs: int | None

    def tasks(
        self,
        splits: Sequence[Split],
        sizes: Mapping[int | None, Sequence[int]],
        prunings: Sequence[Pruning],
        limits_all: bool,
    ) -> Iterator[tuple[Task, Task]]:
        """For each split, training size and pruning: the schemes' task, and the other models'.

        With `limits_all`, those other models get each pruning's number of features too.
        """
        counted = self.counted
        for number, (whole, test) in enumerate(splits):
            for size, own in sizes.items():
                train = whole if size is None else self.splitter.subsample(whole, own[number])
                inner = self.splitter.folds(self.n_inner_folds, train) if self.n_inner_folds else []
                for pruning in prunings:
                    limit = None if pruning.max_features is None else int(pruning.max_features)
                    pairs = [Split(train, test), *inner]
                    raw = [
                        self._text_hold_out(*pair, limit if limits_all else None) for pair in pairs
                    ]
                    weighed = (
                        raw
                        if counted is None
                        else [self._counted_hold_out(counted, pruning, *pair) for pair in pairs]
                    )
                    yield (
                        Task(weighed[0], weighed[1:], self.metric, limit, size),
                        Task(raw[0], raw[1:], self.metric, limit, size),
                    )

    def _text_hold_out(self, train: Array, test: Array, limit: int | None) -> HoldOut:
        one, other = ([self.data.documents[row] for row in rows.tolist()] for rows in (train, test))
        labels = self.data.labels
        return TextHoldOut(
            labels.take(train),
            labels.take(test),
            self.splitter.seed,
            self.n_jobs,
            one,
            other,
            limit,
        )

    def _counted_hold_out(
        self, counted: CountedCorpus, pruning: Pruning, train: Array, test: Array
    ) -> HoldOut:
        labels = self.data.labels.take(train), self.data.labels.take(test)
        pruned = attrs.evolve(counted, config=attrs.evolve(counted.config, pruning=pruning))
        fold = pruned.fold(train, labels[0], self.schemes)
        return CountedHoldOut(*labels, self.splitter.seed, self.n_jobs, fold, fold.counts(test))
