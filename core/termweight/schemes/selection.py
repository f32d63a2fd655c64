"""Choosing the best terms by a ranking."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.schemes.global_weights import class_weights, global_weights, is_seen
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import CorpusStatistics


def select_terms(
    ranking: Scheme, corpus: CorpusStatistics, count: int, pos_label: Any, n_jobs: int | None
) -> Array:
    """The columns of the `count` best terms, ascending."""
    if ranking.is_round_robin:
        return highest(round_robin_scores(ranking, corpus, count, n_jobs), count)
    return highest(global_weights(ranking, corpus, pos_label, n_jobs), count)


def highest(scores: Array, count: int) -> Array:
    """The indices of the highest scores, ascending. Of equal ones, the first are taken."""
    threshold = np.partition(scores, -count)[-count]
    chosen = scores > threshold
    chosen[np.flatnonzero(scores == threshold)[: count - np.count_nonzero(chosen)]] = True
    return np.flatnonzero(chosen)


def round_robin_scores(
    ranking: Scheme, corpus: CorpusStatistics, count: int, n_jobs: int | None = None
) -> FloatArray:
    """Classes take turns to choose their best unused term, until `count` are chosen.

    The first to be chosen has the highest score and the last has 1. The others have 0.
    """
    table, columns = class_weights(ranking.global_parts, corpus, n_jobs)
    seen = np.flatnonzero(is_seen(ranking.global_parts[0], corpus))
    count, columns = min(count, len(seen)), columns[seen]
    share = 1 + 4 * count // len(table)
    queues = [_best_first(row, columns, share) for row in table]
    chosen: dict[int, None] = {}
    for queue in islice(cycle(queues), count):
        chosen[next(term for term in queue if term not in chosen)] = None
    scores = np.zeros(corpus.statistics.n_terms)
    scores[seen[list(chosen)]] = np.arange(count, 0, -1)
    return scores


def _best_first(row: FloatArray, columns: Array, depth: int) -> Iterator[int]:
    """The indices of `row[columns]`, highest first, sorted only as deep as they are asked for."""

    def best(count: int) -> Array:
        scores = row[columns]
        top = highest(scores, min(count, len(scores)))
        return top[np.argsort(-scores[top], kind="stable")]

    done = 0
    while done < len(columns):
        yield from best(depth)[done:].tolist()
        done, depth = depth, 4 * depth
