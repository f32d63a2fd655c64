"""Indexing and searching from text, beside bm25s on its numba back end with as many threads."""

import os
import re
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np

import termweight as tw

N_QUERIES, WORDS_PER_QUERY, K = 2000, 8, 10
N_THREADS = min(2, os.cpu_count())


def generated(n_documents, n_words=500_000):
    """About 40 words a document. Word r has probability ∝ (r + 2.7)^-1.2."""
    draw = np.random.default_rng(0)
    words = np.array([f"w{rank:x}" for rank in range(n_words)], object)
    ends = (5 + draw.geometric(1 / 35, n_documents)).cumsum()
    ranks = draw.uniform((n_words + 1.7) ** -0.2, 2.7**-0.2, ends[-1]) ** -5 - 2.7
    return [" ".join(each) for each in np.split(words[ranks.astype(int)], ends[:-1])]


def queries_from(texts):
    """Runs of words from the documents, common ones included."""
    draw, queries = np.random.default_rng(0), []
    while len(queries) < N_QUERIES:
        words = re.findall(r"\w\w+", texts[draw.integers(len(texts))])
        if len(words) > WORDS_PER_QUERY:
            start = draw.integers(len(words) - WORDS_PER_QUERY)
            queries.append(" ".join(words[start : start + WORDS_PER_QUERY]))
    return queries


class Bm25s:
    """With no stop list, as ours has none."""

    def __init__(self, texts):
        import bm25s

        self._tokenize = lambda texts, **options: bm25s.tokenize(
            texts, stopwords=None, show_progress=False, **options
        )
        self._index = bm25s.BM25(k1=1.2, backend="numba")
        self._index.index(self._tokenize(texts), show_progress=False)

    def search(self, queries, k):
        tokens = self._tokenize(queries, return_ids=False)
        n_threads = min(N_THREADS, len(queries))
        return self._index.retrieve(tokens, k=k, n_threads=n_threads, show_progress=False)


PEER_SCRIPT = """
import sys, bm25s
texts = open(sys.argv[1], encoding="utf-8").read().split("\\n")
index = bm25s.BM25(k1=1.2)
index.index(bm25s.tokenize(texts, stopwords=None, show_progress=False), show_progress=False)
print(index.retrieve([sys.argv[2].split()], k=10, show_progress=False))
"""


def commands(texts, path):
    """Whole processes. bm25s is on its numpy back end, which for one query is the quicker."""
    path.write_text("\n".join(" ".join(text.split()) for text in texts), "utf-8")
    ours = "-m", "termweight", "search", "--format", "lines"
    return [
        partial(
            subprocess.run,
            [sys.executable, *start, path, "a good story"],
            check=True,
            capture_output=True,
        )
        for start in (ours, ("-c", PEER_SCRIPT))
    ]


def filtered(is_repeated):
    index, queries = tw.TermIndex().fit(texts := generated(200_000)), queries_from(texts)[:200]
    masks = np.random.default_rng(0).random((len(queries), len(texts))) < 0.02
    return [
        lambda each=each: [index.search([q], among=m) for q, m in zip(queries, each, strict=True)]
        for each in (masks[:1].repeat(len(masks), 0) if is_repeated else masks, [None] * len(masks))
    ]


def edited():
    index, queries = tw.TermIndex().fit(texts := generated(200_000)), queries_from(texts)[:1]
    return lambda: index.add(texts[:100]).search(queries), lambda: tw.TermIndex().fit(texts)


def run(bench, corpus):
    makers = lambda texts: tw.TermIndex(n_jobs=N_THREADS).fit(texts), Bm25s

    @cache
    def documents(name):
        return generated(1_000_000) if name == "a million documents" else corpus(name).texts

    @cache
    def indexes(name):
        made = [make(documents(name)) for make in makers]
        for index in made:
            index.search(documents(name)[:2], K)  # bm25s compiles in every process
        return made

    def indexing(name):
        Bm25s(documents(name)[:100])
        return [lambda make=make: make(documents(name)) for make in makers]

    def searching(name, size, count):
        queries = queries_from(documents(name))
        batches = [queries[start : start + size] for start in range(0, count, size)]
        return [lambda x=x: [x.search(batch, K) for batch in batches] for x in indexes(name)]

    for name in ("20ng", "mr", "a million documents"):
        title = f"search, {name}: "
        bench.race(title + "indexing", lambda name=name: indexing(name))
        bench.race(title + "2,000 queries", lambda name=name: searching(name, N_QUERIES, N_QUERIES))
        bench.race(title + "one query", lambda name=name: searching(name, 1, 200), 200)
    for is_repeated, kind in enumerate(["a new", "the same"]):
        title = f"search, among {kind} 2% of the documents, beside a plain query"
        bench.race(title, partial(filtered, is_repeated), 200)
    bench.race("search, adding 100 and asking, beside a new fit", edited)
    with tempfile.TemporaryDirectory() as folder:
        for name, count in (("mr", 100), ("20ng", None)):
            bench.race(
                f"search, the command, {count or 'all'} documents of {name}",
                lambda name=name, count=count: commands(
                    documents(name)[:count], Path(folder, "texts")
                ),
            )
