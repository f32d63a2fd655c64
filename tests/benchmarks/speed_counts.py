"""From counts to weights, beside TfidfTransformer and chi2."""

from functools import cache

import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import chi2
from timing import duration, timed

import termweight as tw


def scheme_of(name, cls):
    return f"tf|{name}" if issubclass(cls, tw.Normaliser) else name


def run(bench, corpus):
    @cache
    def counted(name):
        counter = CountVectorizer()
        return counter.fit_transform(corpus(name).texts), tuple(counter.get_feature_names_out())

    def stacked(tidy):
        counts = sp.vstack([counted("20ng")[0]] * 5, "csr")
        return counts.astype(float).sorted_indices() if tidy else counts

    def weighing(counts):
        return (
            lambda: tw.TermWeighter().fit_transform(counts),
            lambda: TfidfTransformer(sublinear_tf=True).fit_transform(counts),
        )

    def scoring(counts):
        labels = corpus("20ng").labels * 5
        return lambda: tw.TermWeighter("tf*chi2_max").fit(counts, labels), lambda: chi2(
            counts, labels
        )

    def one_row():
        counts = counted("20ng")[0]
        rows = [counts[row] for row in range(500)]
        fitted = tw.TermWeighter().fit(counts), TfidfTransformer(sublinear_tf=True).fit(counts)
        return [lambda each=each: list(map(each.transform, rows)) for each in fitted]

    for form, tidy in (("as CountVectorizer gives them", False), ("as sorted floats", True)):
        counts = f"20ng's counts × 5, {form}"
        bench.race(
            f"TermWeighter.fit_transform, {counts}", lambda tidy=tidy: weighing(stacked(tidy))
        )
        bench.race(f"`tf*chi2_max` fit, {counts}", lambda tidy=tidy: scoring(stacked(tidy)))
    bench.race("TermWeighter.fit_transform, 10 rows", lambda: weighing(counted("mr")[0][:10]))
    bench.race("TermWeighter.transform of one row", one_row, 500)
    for name in ("20ng", "clinc150"):
        if bench.wants(f"every factor, {name}"):
            _every_factor(bench, name, *counted(name), corpus(name).labels)


def _every_factor(bench, corpus_name, counts, terms, labels):
    counts = counts.astype(float).sorted_indices()

    def fastest(job):
        return min(timed(job) for _ in range(7))

    def times(scheme):
        weighter = tw.TermWeighter(scheme, terms=terms if tw.parse(scheme).needs_terms else None)
        return fastest(lambda: weighter.fit(counts, labels)), fastest(
            lambda: weighter.transform(counts)
        )

    peer = TfidfTransformer(sublinear_tf=True).fit(counts)
    peers = times("chi2_max")[0], fastest(lambda: peer.transform(counts))
    ours = {name: times(scheme_of(name, cls)) for name, cls in tw.factors().items()}
    for step, (method, beside) in enumerate(
        [("fit", "`chi2_max`"), ("transform", "TfidfTransformer")]
    ):
        for name in sorted(ours, key=lambda name: -ours[name][step])[:2]:
            bench.row(
                f"every factor, {corpus_name}: slowest to {method}, `{name}`, beside {beside}",
                duration(ours[name][step]),
                duration(peers[step]),
                f"{peers[step] / ours[name][step]:.2f}x",
            )
