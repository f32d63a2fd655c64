"""A plain implementation of every formula: one number at a time, with no code of termweight's."""

import unicodedata
from functools import cache
from math import e, log, log2, log10, pi, sqrt
from statistics import NormalDist, fmean
from types import SimpleNamespace

from scipy.stats import t as students_t


def half(x):
    return max(x, 0.5)


def over(x, y):
    return x / y if y else 0


def shares(xs):
    return [x / sum(xs) for x in xs]


def bits(ps):
    return -sum(p * log2(p) for p in ps if p)


def s(x, base):
    return x if x < 1 else 1 + log(x, base)


def mtf(v):
    if not v.ctf:
        return 0
    length = sum(tf * tf for tf in v.row) * v.u**2 / sqrt(v.T)
    return v.tf * log(sqrt(v.T) / v.ctf) / max(1, log(length))


def bm25_tf(v, k1=1.2, b=0.75):
    return (k1 + 1) * v.tf / (v.tf + k1 * (1 - b + b * v.dl / (v.T / v.N)))


def bm25l_tf(v, k1=1.2, b=0.75, delta=0.5):
    x = v.tf / (1 - b + b * v.dl / (v.T / v.N))
    return (k1 + 1) * (x + delta) / (k1 + x + delta)


def dph(v):
    f = v.tf / v.dl
    if f == 1 or not v.ctf:
        return 0
    information = v.tf * log2(f * v.T / v.ctf) + log2(2 * pi * v.tf * (1 - f)) / 2
    return (1 - f) ** 2 / (v.tf + 1) * information


def pl2(v, c=1):
    x, lam = v.tf * log2(1 + c * v.T / v.N / v.dl), v.ctf / v.N
    return lam and (x * log2(x / lam) + (lam - x) * log2(e) + log2(2 * pi * x) / 2) / (x + 1)


def dirichlet(v, mu=2500):
    return v.ctf and log2(1 + v.tf * v.T / (mu * v.ctf)) + log2(mu / (v.dl + mu))


LOCAL = {
    "tf": lambda v: v.tf,
    "binary": lambda v: 1,
    "rel_tf": lambda v: v.tf / v.dl,
    "ntf": lambda v: v.tf / max(v.row),
    "aug_tf": lambda v, k=0.5: k + (1 - k) * v.tf / max(v.row),
    "sqrt_tf": lambda v: sqrt(v.tf),
    "logtf": lambda v, base=2: log(1 + v.tf, base),
    "sublinear_tf": lambda v, base=e: s(v.tf, base),
    "double_log_tf": lambda v, base=2: s(s(v.tf, base), base),
    "log_avg_tf": lambda v, base=2: s(v.tf, base) / s(v.dl / v.u, base),
    "sw_tf": lambda v: (v.tf + 1) / (v.dl + v.u),
    "mtf": mtf,
    "dph": dph,
    "pl2": pl2,
    "dirichlet": dirichlet,
    "bm25_tf": bm25_tf,
    "bm25l_tf": bm25l_tf,
    "bm25plus_tf": lambda v, k1=1.2, b=0.75, delta=1: bm25_tf(v, k1, b) + delta,
}


def pidf(v, base=e, clip=False):
    value = log(half(v.N - v.df) / v.df, base)
    return max(0, value) if clip else value


def wordlen(v, power=3):
    length = sum(not (x.isspace() or unicodedata.category(x).startswith("M")) for x in v.term)
    return log(length) ** power if length > 1 else 0


def iadf(v):
    dfs = [each.df for each in v.vocabulary]
    return log((v.N + 1) / (1 + (v.df - fmean(dfs)) ** 2 / len(dfs)))


UNSUPERVISED = {
    "idf": lambda v, base=e, plus=0: log(v.N / v.df, base) + plus,
    "smooth_idf": lambda v: log((1 + v.N) / (1 + v.df)) + 1,
    "shifted_idf": lambda v, base=e: log((v.N + 1) / v.df, base),
    "pidf": pidf,
    "widf": lambda v: 1 / v.ctf,
    "midf": lambda v: v.df / v.ctf,
    "missing_idf": lambda v: log(v.N * (v.N - v.df + 1)),
    "bm25_idf": lambda v: log(1 + (v.N - v.df + 0.5) / (v.df + 0.5)),
    "entropy": lambda v: 1 - bits(shares(v.column)) / log2(v.N + 1),
    "wordlen": wordlen,
    "iadf": iadf,
}


def cc(a, b, c, d, v):
    return over(sqrt(v.N) * (a * d - b * c), sqrt((a + b) * (c + d) * (a + c) * (b + d)))


def ig(a, b, c, d, v):
    # As H(class) + H(term) − H(both), which is not how the plugin computes it.
    return bits(shares([a + b, c + d])) + bits(shares([a + c, b + d])) - bits(shares([a, b, c, d]))


def bns(a, b, c, d, v, clip=0.0005):
    inside, outside = (min(max(rate, clip), 1 - clip) for rate in (a / (a + b), c / (c + d)))
    return abs(NormalDist().inv_cdf(inside) - NormalDist().inv_cdf(outside))


def mi(a, b, c, d, v):
    return log(a * v.N / ((a + b) * (a + c))) if a else 0


def nb(a, b, c, d, v, alpha=1):
    inside = sum(each.cells[v.k][0] + alpha for each in v.vocabulary)
    outside = sum(each.cells[v.k][2] + alpha for each in v.vocabulary)
    return log(((a + alpha) / inside) / ((c + alpha) / outside))


@cache
def critical_value(z, n):
    return z if n >= 30 else students_t.ppf(NormalDist().cdf(z), max(1, n - 1))


def conf(a, b, c, d, v, z=1.96):
    def interval(x, n):
        q = critical_value(z, n)
        p = (x + q * q / 2) / (n + q * q)
        h = q * sqrt(p * (1 - p) / (n + q * q))
        return p - h, p + h

    lo, hi = interval(a, a + b)[0], interval(c, c + d)[1]
    return log2(2 * lo / (lo + hi)) ** 2 if lo > hi else 0


def fightin_words(a, b, c, d, v, alpha=0.01):
    x, y, A = v.F[v.k] + alpha, v.ctf - v.F[v.k] + alpha, alpha * len(v.vocabulary)
    inside, outside = v.T_k[v.k], v.T - v.T_k[v.k]
    return (log(x / (inside + A - x)) - log(y / (outside + A - y))) / sqrt(1 / x + 1 / y)


def fisher(a, b, c, d, v):
    groups = [
        [tf for i, tf in enumerate(v.column) if (i in v.groups[v.k]) == side]
        for side in (True, False)
    ]
    means = list(map(fmean, groups))
    between = sum(len(g) * (m - v.ctf / v.N) ** 2 for g, m in zip(groups, means, strict=True))
    return between / half(
        sum((tf - m) ** 2 for g, m in zip(groups, means, strict=True) for tf in g)
    )


def dc(v):
    return 1 - bits(shares(v.F)) / log2(v.K)


PER_CLASS = {
    "chi2": lambda *cells: cc(*cells) ** 2,
    "cc": cc,
    "ig": ig,
    "gr": lambda a, b, c, d, v: ig(a, b, c, d, v) / bits([(a + b) / v.N, (c + d) / v.N]),
    "or": lambda a, b, c, d, v: log(half(a) * half(d) / (half(b) * half(c))),
    "bns": bns,
    "rf": lambda a, b, c, d, v: log2(2 + a / max(1, c)),
    "mi": mi,
    "delta_idf": lambda a, b, c, d, v: log2(half(a) * (c + d) / (half(c) * (a + b))),
    "icf_based": lambda a, b, c, d, v: log2(2 + a / max(1, c) * v.K / v.kf),
    "idfec": lambda a, b, c, d, v: log((c + d) / max(1, c)),
    "idfec_based": lambda a, b, c, d, v: log(2 + (a + c + d) / max(1, c)),
    "sw": lambda a, b, c, d, v: log(1 + a / (b + c + 1)),
    "trr": lambda a, b, c, d, v, alpha=2: log2(alpha + (a / (a + b)) / (half(c) / (c + d))),
    "prob": lambda a, b, c, d, v: log(1 + a * a / (half(b) * half(c))),
    "nb": nb,
    "gss": lambda a, b, c, d, v: (a * d - b * c) / v.N**2,
    "qf": lambda a, b, c, d, v: log2(1 + a),
    "conf": conf,
    "fightin_words": fightin_words,
    "ctfidf": lambda a, b, c, d, v: over(v.F[v.k], v.T_k[v.k]) * log(1 + v.T / v.K / v.ctf),
    "fisher": fisher,
    "signed_ig": lambda a, b, c, d, v: ig(a, b, c, d, v) * (-1 if a * d < b * c else 1),
    "eccd": lambda a, b, c, d, v: (a / (a + b) - c / (c + d)) * dc(v),
    "vrf": lambda a, b, c, d, v: log(1 + a) / log(1 + max(1, c)),
    "idfc_rf": lambda a, b, c, d, v: log2(2 + max(a, c) / (2 + min(a, c)) * sqrt(b + d)),
}


def ranked(v):
    return sorted(v.cells, key=lambda cell: (-cell[0], cell[0] + cell[1]))


def moment(v):
    return sum(r * cell[0] for r, cell in enumerate(ranked(v), 1))


def igm_imp(v, lam=7):
    a, b, _, _ = ranked(v)[0]
    return 1 + lam * a / (moment(v) + log10((a + b) / a))


def mono(v, alpha=7):
    a, b, c, d = ranked(v)[0]
    return 1 + alpha * a / (a + b) * d / (c + d)


def ite(v, b0=0.5):
    p = shares([(a + 1) / (a + b) for a, b, _, _ in v.cells])
    return b0 + (1 - b0) * (log2(v.K) - bits(p))


def kl(v):
    return sum(p * log2(p / q) for p, q in zip(shares(v.F), shares(v.T_k), strict=True) if p)


def miusv(v, eps=0.1):
    return max(
        m * mi(a, b, c, d, v) / ((a - a / (a + c)) ** 2 / (v.N - 1) + eps)
        for m, (a, b, c, d) in zip(v.m, v.cells, strict=True)
    )


def cred(v, gamma=1):
    def s(F):
        return over(sum(x * x for x in F), sum(F) ** 2)

    m = sum(sum(w.F) * s(w.F) for w in v.vocabulary) / sum(sum(w.F) for w in v.vocabulary)
    return 0.5 + (sum(x * x for x in v.F) + gamma * m) / (sum(v.F) ** 2 + gamma)


ALL_CLASS = {
    "igm": lambda v, lam=7: 1 + lam * ranked(v)[0][0] / moment(v),
    "igm_imp": igm_imp,
    "mono": mono,
    "icf": lambda v, plus=0: log(v.K / v.kf) + plus,
    "smooth_icf": lambda v: log2(1 + v.K / v.kf),
    "icsdf": lambda v: 1 + log(v.K / sum(a / (a + b) for a, b, _, _ in v.cells)),
    "ite": ite,
    "dc": dc,
    "cred": cred,
    "bdc": lambda v: 1 - bits(shares(list(map(over, v.F, v.T_k, strict=True)))) / log2(v.K),
    "kl": kl,
    "dfs": lambda v: sum(a / (a + c) / (1 + b / (a + b) + c / (c + d)) for a, b, c, d in v.cells),
    "class_idf": lambda v: log(1 + v.T / v.K / v.ctf),
    "miusv": miusv,
}

POOLINGS = {
    "max": lambda scores, sizes: max(scores),
    "sum": lambda scores, sizes: sum(scores),
    "mean": lambda scores, sizes: sum(scores) / len(scores),
    "wmean": lambda scores, sizes: sum(x * w for x, w in zip(scores, shares(sizes), strict=True)),
    "absmax": lambda scores, sizes: max(map(abs, scores)),
}


def pivoted(length):
    def divisor(weights, row, corpus, slope=0.25):
        mean = sum(length(each, corpus.terms) for each in corpus.counts) / corpus.N
        return (1 - slope) * mean + slope * length(row, corpus.terms)

    return divisor


NORMALISERS = {
    "l2": lambda weights, row, corpus: sqrt(sum(w * w for w in weights)),
    "l1": lambda weights, row, corpus: sum(map(abs, weights)),
    "max": lambda weights, row, corpus: max(map(abs, weights)),
    "none": lambda weights, row, corpus: 1,
    "pivoted_unique": pivoted(lambda row, terms: sum(tf > 0 for tf in row)),
    "pivoted_chars": pivoted(
        lambda row, terms: sum(tf * (len(term) + 1) for tf, term in zip(row, terms, strict=True))
    ),
}


class Reference:
    """`counts` is a list of rows, and `labels` holds a set for each."""

    def __init__(self, counts, labels, terms):
        self.counts, self.terms, self.N = counts, terms, len(counts)
        self.T = sum(map(sum, counts))
        members = {
            k: [i for i, each in enumerate(labels) if k in each] for k in set().union(*labels)
        }
        self.members = {k: members[k] for k in sorted(members) if len(members[k]) < self.N}
        self.columns = [self._column(j) for j in range(len(terms))]
        for column in self.columns:
            column.vocabulary = [each for each in self.columns if each.df]

    def _column(self, j):
        column = [row[j] for row in self.counts]
        df, groups, cells = sum(tf > 0 for tf in column), list(self.members.values()), []
        for group in groups:
            a = sum(column[i] > 0 for i in group)
            cells.append((a, len(group) - a, df - a, self.N - len(group) - (df - a)))
        return SimpleNamespace(
            N=self.N,
            T=self.T,
            K=len(groups),
            term=self.terms[j],
            column=column,
            df=df,
            ctf=sum(column),
            cells=cells,
            groups=groups,
            kf=sum(cell[0] > 0 for cell in cells),
            F=[sum(column[i] for i in group) for group in groups],
            m=[max(column[i] for i in group) for group in groups],
            T_k=[sum(sum(self.counts[i]) for i in group) for group in groups],
        )

    def local(self, name, row, **parameters):
        document = {"row": row, "dl": sum(row), "u": sum(tf > 0 for tf in row)}
        return [
            LOCAL[name](SimpleNamespace(tf=tf, **document, **vars(v)), **parameters) if tf else 0
            for tf, v in zip(row, self.columns, strict=True)
        ]

    def per_term(self, name, **parameters):
        if name in UNSUPERVISED:
            return [UNSUPERVISED[name](v, **parameters) if v.df else 0 for v in self.columns]
        return [ALL_CLASS[name](v, **parameters) if v.kf else 0 for v in self.columns]

    def per_class(self, name, label, **parameters):
        k = list(self.members).index(label)
        views = [SimpleNamespace(k=k, **vars(v)) for v in self.columns]
        return [PER_CLASS[name](*v.cells[k], v, **parameters) if v.kf else 0 for v in views]

    def pooled(self, name, pooling, **parameters):
        scores = [self.per_class(name, label, **parameters) for label in self.members]
        sizes = list(map(len, self.members.values()))
        return [POOLINGS[pooling](each, sizes) for each in zip(*scores, strict=True)]

    def normalised(self, name, weights, row, **parameters):
        return [w and w / NORMALISERS[name](weights, row, self, **parameters) for w in weights]
