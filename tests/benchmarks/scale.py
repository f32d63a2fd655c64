"""Time and memory on large input: python tests/benchmarks/scale.py CORPORA [--only REGEX].

Each job runs in a process of its own. Memory is read from /proc, so this needs Linux.
"""

import multiprocessing
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from timing import duration, start, timed

import termweight as tw
from termweight.text.spans import Spans

SCHEME = "sqrt_tf*igm"
WORDS_PER_DOCUMENT = 300
DASK_SETTINGS = {
    "with Dask's defaults": {},
    "with the advised settings": {
        "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
        "distributed.scheduler.work-stealing": False,
    },
}


def write_text(path, n_bytes, n_words=2_000_000):
    """A document a line. Word r has probability ∝ (r + 2.7)^-1.2, and rarer words are longer."""
    draw = np.random.default_rng(0)
    lengths = draw.poisson(np.log10(np.arange(n_words) + 2) * 1.3) + 2
    ends = lengths.cumsum()
    letters = draw.integers(ord("a"), ord("z") + 1, ends[-1] + 8, np.uint8)
    words = Spans(letters, ends - lengths, ends)
    highest, lowest = 2.7**-0.2, (n_words + 1.7) ** -0.2
    with path.open("wb") as file:
        while file.tell() < n_bytes:
            ranks = draw.uniform(lowest, highest, 3000 * WORDS_PER_DOCUMENT) ** -5 - 2.7
            text, _, ends = words.take(ranks.astype(int)).joined()
            text[ends[WORDS_PER_DOCUMENT - 1 :: WORDS_PER_DOCUMENT]] = ord("\n")
            file.write(text[: ends[-1] + 1])


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def measured(job):
    """Seconds, the memory that the job adds, and the whole process's peak."""
    tw.TermVectorizer("tf*rf", ngram_range=(1, 2)).fit_transform(["a b ½", "c" * 3000], [0, 1])
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")
    seconds = timed(job)
    return seconds, megabytes("VmHWM") - before, megabytes("VmHWM")


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def fit_bigrams(texts, ours, method):
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = (tw.TermVectorizer if ours else TfidfVectorizer)(ngram_range=(1, 2), min_df=2)
    return measured(lambda: getattr(vectorizer, method)(texts))


def fit_file(path, in_memory=False, n_documents=None):
    with path.open() as lines:
        n_documents = n_documents or sum(1 for _ in lines)
        lines.seek(0)
        texts, labels = islice(lines, n_documents), islice(cycle(range(20)), n_documents)
        if in_memory:
            texts, labels = list(texts), list(labels)
        vectorizer = tw.TermVectorizer(SCHEME)
        return *measured(lambda: vectorizer.fit(texts, labels)), vectorizer.statistics_.n_terms


def fit_counts(n_rows, n_terms, n_classes, per_row):
    draw = np.random.default_rng(0)
    cells = np.repeat(np.arange(n_rows), per_row), draw.integers(n_terms, size=n_rows * per_row)
    counts = sp.csr_array((np.ones(n_rows * per_row), cells), shape=(n_rows, n_terms))
    weighter, labels = tw.TermWeighter("tf*chi2_max"), np.arange(n_rows) % n_classes
    weighter.fit([[1, 0], [0, 1]], [0, 1])
    return measured(lambda: weighter.fit(counts, labels))


def snippets(texts, size, n_words):
    """Runs of words from random places in the texts, and the text that each came from."""
    draw, words = np.random.default_rng(0), [text.split() for text in texts]
    sources = draw.choice([row for row, each in enumerate(words) if len(each) > n_words], size)
    starts = draw.integers([len(words[row]) - n_words for row in sources])
    cuts = zip(sources, starts, strict=True)
    return [" ".join(words[row][start : start + n_words]) for row, start in cuts], sources


def fit_classifier(texts, labels, ours):
    from speed_models import pipeline

    model = tw.TermClassifier() if ours else pipeline()
    return measured(lambda: model.fit(texts, labels))


def predict_saved(path, texts):
    return measured(lambda: tw.load(path).predict(texts))


def classify(bench, corpus):
    def peak(measures):
        return f"{duration(measures[0])}, peak {measures[2]:.0f} MB"

    if bench.wants(title := '"auto" on 200,000 snippets of 25 words, beside the pipeline'):
        texts, sources = snippets(corpus("20ng").texts, 200_000, 25)
        labels = np.array(corpus("20ng").labels)[sources]
        bench.row(title, *(peak(apart(fit_classifier, texts, labels, x)) for x in (True, False)))
    if bench.wants(title := '`predict` of 50,000 short texts, "auto" with 2,000 classes'):
        sources = [text for text in corpus("20ng").texts if len(text.split()) > 100][:2000]
        texts, labels = snippets(sources, 56_000, 10)
        with tempfile.TemporaryDirectory() as folder:
            model = tw.TermClassifier().fit(texts[:6000], [*range(2000), *labels[2000:6000]])
            tw.save(model, path := Path(folder, "model"))
            bench.row(title, peak(apart(predict_saved, path, texts[6000:])))


def on_workers(path, n_workers, settings):
    import dask.bag
    from distributed import Client

    import termweight.dask

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with dask.config.set(settings), Client(n_workers=n_workers, **options) as client:
        client.run(lambda: tw.TermVectorizer(SCHEME).fit(["a", "b"], [0, 1]) and None)
        texts = dask.bag.read_text(path, blocksize="64MB")
        labels, fitted = texts.map(lambda text: len(text) % 20), []
        vectorizer = tw.TermVectorizer(SCHEME)
        seconds = timed(lambda: fitted.append(termweight.dask.fit(vectorizer, texts, labels)))
    return seconds, fitted[0].global_weights_


def cost(measures):
    return f"{duration(measures[0])}, +{measures[1]:.0f} MB"


def tenfold(bench, title, large, small):
    ratios = f"{large[0] / small[0]:.1f} times the time, {large[1] / small[1]:.1f} the memory"
    bench.row(title, cost(large), cost(small), ratios)


def main():
    bench, corpus = start(__doc__)
    for method in ("fit", "fit_transform"):
        if bench.wants(title := f"memory added by {method}, 20ng, 1-2-grams, `min_df=2`"):
            texts = corpus("20ng").texts
            ours, peer = (apart(fit_bigrams, texts, ours, method)[1] for ours in (True, False))
            bench.row(title, f"{ours:.0f} MB", f"{peer:.0f} MB", f"{ours / peer:.2f} of it")
    classify(bench, corpus)
    base = {"n_rows": 50_000, "n_terms": 100_000, "n_classes": 50, "per_row": 50}
    for name, size in (("terms", "n_terms"), ("classes", "n_classes"), ("rows", "n_rows")):
        if bench.wants(title := f"`tf*chi2_max`, ten times the {name}, beside a tenth"):
            larger = base | {size: 10 * base[size]}
            tenfold(bench, title, *(apart(fit_counts, *each.values()) for each in (larger, base)))
    if bench.wants(title := "`tf*chi2_max`, 5,000 classes × 200,000 terms, 50,000 counts"):
        bench.row(title, cost(apart(fit_counts, 10_000, 200_000, 5000, 5)))

    stream, growth, dask = (
        "2 GB streamed from a file, beside a list in memory",
        "a stream of ten times the documents, beside a tenth",
        "2 GB on two Dask workers, beside one",
    )
    if not any(map(bench.wants, (stream, growth, dask))):
        return
    with tempfile.TemporaryDirectory() as folder:
        write_text(path := Path(folder, "text"), 2 * 10**9)
        if bench.wants(stream):
            streamed, held = apart(fit_file, path), apart(fit_file, path, True)
            ours = f"{duration(streamed[0])}, peak {streamed[2]:.0f} MB, {streamed[3]:,} terms"
            bench.row(stream, ours, duration(held[0]), f"{held[0] / streamed[0]:.0%} of the speed")
        if bench.wants(growth):
            tenfold(bench, growth, *(apart(fit_file, path, False, n) for n in (10**6, 10**5)))
        if bench.wants(dask):
            race_workers(bench, dask, path)


def race_workers(bench, title, path):
    with path.open() as texts, path.open() as again:
        plain = tw.TermVectorizer(SCHEME).fit(texts, (len(text) % 20 for text in again))
    for name, settings in DASK_SETTINGS.items():
        (two, weights), (one, _) = (apart(on_workers, path, n, settings) for n in (2, 1))
        difference = abs(weights - plain.global_weights_).max()
        ratio = f"{one / two:.2f}x; weights differ from a plain fit's by {difference:g}"
        bench.row(f"{title}, {name}", duration(two), duration(one), ratio)


if __name__ == "__main__":
    main()
