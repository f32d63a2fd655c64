"""From text to weights, beside TfidfVectorizer and Polars."""

import numpy as np
import polars as pl
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from timing import duration

import termweight as tw

BIGRAMS = {"ngram_range": (1, 2)}
WITHIN_WORDS = {"analyzer": "char_wb", "ngram_range": (3, 5)}
EVERY_LETTER = {code: 0x915 + code % 32 for code in range(ord("a"), ord("z") + 1)}
AS_HINDI = EVERY_LETTER | {
    ord(a): b for a, b in zip("aeiou", "\u093e\u0947\u093f\u094d\u093c", strict=True)
}
AS_CHINESE = {code: 0x4E00 + 97 * code for code in range(ord("A"), ord("z") + 1)} | {ord(" "): None}


def polars_tfidf(texts):
    tokens = pl.Series("term", texts).str.to_lowercase().str.extract_all(r"\w\w+")
    cells = (
        tokens.to_frame()
        .lazy()
        .with_row_index("row")
        .explode("term")
        .drop_nulls()
        .select("row", pl.col("term").cast(pl.Categorical).to_physical())
        .collect()
    )
    rows, columns = cells["row"].to_numpy(), cells["term"].to_numpy()
    counts = sp.csr_matrix((np.ones(len(rows)), (rows, columns)))
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


def fitting(texts, labels=None, scheme="sublinear_tf*smooth_idf", **options):
    return (
        lambda: tw.TermVectorizer(scheme, **options).fit_transform(texts, labels),
        lambda: TfidfVectorizer(sublinear_tf=True, **options).fit_transform(texts),
    )


def fitted(texts):
    return tw.TermVectorizer().fit(texts), TfidfVectorizer(sublinear_tf=True).fit(texts)


def in_bulk(texts):
    return [lambda each=each: each.transform(texts[1::2]) for each in fitted(texts[::2])]


def one_by_one(texts, calls):
    unseen = (texts[1::2][:: max(1, len(texts) // 2 // calls)] * calls)[:calls]
    return [
        lambda each=each: [each.transform([text]) for text in unseen] for each in fitted(texts[::2])
    ]


def stemming(texts):
    import Stemmer

    stemmer, words = Stemmer.Stemmer("english"), TfidfVectorizer().build_analyzer()
    return (
        lambda: tw.TermVectorizer(language="english", stem=True).fit_transform(texts),
        lambda: TfidfVectorizer(analyzer=lambda text: stemmer.stemWords(words(text))).fit_transform(
            texts
        ),
    )


def in_batches(texts, labels, size):
    def ours():
        vectorizer = tw.TermVectorizer("sqrt_tf*igm")
        for start in range(0, len(texts), size):
            vectorizer.partial_fit(texts[start : start + size], labels[start : start + size])
        return vectorizer.global_weights_

    return ours, lambda: TfidfVectorizer().fit(texts)


def run(bench, corpus):
    def texts(name, step=1):
        return corpus(name).texts[::step]

    def fit(title, name, step=1, **options):
        bench.race(f"fit_transform, {title}", lambda: fitting(texts(name, step), **options))

    def headline():
        return fitting(texts("20ng"), corpus("20ng").labels, "sqrt_tf*igm")

    bench.race("fit_transform, 20ng, `sqrt_tf*igm`", headline)
    bench.race(
        "the same, beside Polars", lambda: (headline()[0], lambda: polars_tfidf(texts("20ng")))
    )
    for name in ("sanad_khaleej_7k", "ant_arabic", "r52", "mr", "banking77"):
        fit(name, name)
    for name in ("20ng", "sanad_khaleej_7k", "mr", "clinc150"):
        bench.race(
            f"fit_transform, 1,000 documents of {name}",
            lambda name=name: fitting(texts(name, len(texts(name)) // 1000)[:1000]),
        )
    bench.race("fit_transform, 10 documents of mr", lambda: fitting(texts("mr")[:10]))
    for script, letters in (("Devanagari", AS_HINDI), ("Han", AS_CHINESE)):
        title = f"fit_transform, r8 respelled in {script}"
        if bench.wants(title):
            respelled = [text.translate(letters) for text in texts("r8")]
            ours = fitting(respelled)[0]
            same_terms = {"analyzer": "char", "ngram_range": (1, 2)}
            options = same_terms if script == "Han" else {"token_pattern": r"[\w\u0900-\u097f]+"}
            jobs = ours, fitting(respelled, **options)[1]
            bench.race(title, lambda jobs=jobs: jobs)
    fit("word 1-2-grams, 20ng", "20ng", **BIGRAMS)
    fit("word 1-2-grams, polarity2", "polarity2", **BIGRAMS)
    fit("`char_wb` 3-5-grams, a quarter of 20ng", "20ng", 4, **WITHIN_WORDS)
    fit("`char_wb` 3-5-grams, mr", "mr", **WITHIN_WORDS)
    fit("`char` 2-4-grams, mr", "mr", analyzer="char", ngram_range=(2, 4))
    fit("stop words and `max_features`, r52", "r52", stop_words="english", max_features=5000)
    fit("a `token_pattern` of the user's, r52", "r52", token_pattern="[a-z]{3,}")
    fit("a `token_pattern` with word boundaries, r52", "r52", token_pattern=r"\b[^\W\d]{2,}\b")
    fit("a `token_pattern` that needs `re`, r52", "r52", token_pattern=r"\w+(?:[-']\w+)*")
    fit("a tokenizer of the user's, r52", "r52", tokenizer=str.split, token_pattern=None)
    bench.race("fit_transform, stemmed, r52", lambda: stemming(texts("r52")))
    for size in (10, 1000):
        bench.race(
            f"partial_fit of r52 in batches of {size}, beside one fit",
            lambda size=size: in_batches(texts("r52"), corpus("r52").labels, size),
        )
    for name in ("20ng", "sanad_khaleej_7k", "mr"):
        bench.race(f"transform in bulk, {name}", lambda name=name: in_bulk(texts(name)))
    for name in ("20ng", "sanad_khaleej_7k", "banking77"):
        bench.race(
            f"transform of one document, {name}",
            lambda name=name: one_by_one(texts(name), 500),
            500,
        )
    _growth(bench, texts)
    _keywords(bench, corpus)


def _growth(bench, texts):
    shapes = {
        "more documents": lambda share: texts("20ng", share),
        "one document": lambda share: [" ".join(texts("20ng", share))],
        "one token": lambda share: ["x" * (36_000_000 // share)],
    }
    for shape, make in shapes.items():
        if bench.wants(title := f"ten times the text, as {shape}, beside a tenth"):
            whole, tenth = bench.medians(fitting(make(1))[0], fitting(make(10))[0])
            bench.row(title, duration(whole), duration(tenth), f"{whole / tenth:.1f} times as long")


def _keywords(bench, corpus):
    def time(name, case, grouping, **options):
        if bench.wants(title := f"keywords of {case}, {name}, beside our fit_transform"):
            texts, groups = corpus(name).texts, grouping(corpus(name).labels)
            ours, plain = bench.medians(
                lambda: tw.keywords(texts, groups, **options), fitting(texts, **options)[0]
            )
            bench.row(title, duration(ours), duration(plain), f"{ours / plain:.1f} times as long")

    for name in ("20ng", "sanad_khaleej_7k", "banking77"):
        time(name, "the classes", list)
        # Random clusters fill the most cells, and so are the slowest.
        time(name, "300 clusters", lambda y: np.random.default_rng(0).integers(300, size=len(y)))
        time(name, "each document", lambda y: None)
        time(name, "the classes, in 1-2-grams", list, **BIGRAMS)
        time(name, "each document, in 1-2-grams", lambda y: None, **BIGRAMS)
