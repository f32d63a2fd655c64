"""Faulty factors. `caught_by` names the check that must catch each."""

import dataclasses

import numpy as np

import termweight as tw

SPECIMENS = []


def specimen(name, caught_by, base, formula, **attributes):
    method = {tw.CountFactor: "weigh", tw.RowNormaliser: "divisor"}.get(base, "score")
    members = {"__doc__": "A formula.", "__module__": __name__, method: staticmethod(formula)}
    cls = globals()[name] = type(name, (base,), members | attributes)
    SPECIMENS.append((cls, caught_by))
    return cls


def add_in_place(t):
    df = t.df
    df += 1
    return df


def unlock_and_add(t):
    t.df.setflags(write=True)
    return add_in_place(t)


def rebind(c):
    c.tf = c.tf + 1
    return c.tf


def remember_the_first_corpus(self, t):
    return vars(self).setdefault("largest", t.kf.max()) / t.kf


def hold_a_lambda(self):
    self.formula = lambda x: x


def refuse_the_default(self, k=0):
    raise ValueError("k must be above 0")


def share_of_block(t):
    return t.a / (1 + t.a.sum(axis=1, keepdims=True))


def plus_largest(of_block):
    return lambda t: t.df + of_block.max()


def number_of_each(values):
    return np.arange(1.0, len(values) + 1)


Local, Term, Norm = tw.CountFactor, tw.TermFactor, tw.RowNormaliser
PerClass, AllClass, TOKENS = tw.PerClassFactor, tw.AllClassFactor, ("tokens",)

specimen("Undocumented", "documented", Term, lambda t: t.df, __doc__=None)
dataclasses.dataclass(specimen("Dataclass", "documented", Term, lambda t: t.df, __doc__=None))
specimen("NoDefault", "defaults", Term, lambda t: t.df, __init__=lambda self, k: None)
specimen("TextDefault", "defaults", Term, lambda t: t.df, __init__=lambda self, k="x": None)
specimen("BadDefault", "defaults", Term, lambda t: t.df, __init__=refuse_the_default)
specimen("CaseTwins", "spelling", Term, lambda t: t.df, __init__=lambda self, k=1, K=2: None)
specimen("NanDefault", "spelling", Term, lambda t: t.df, __init__=lambda self, k=np.nan: None)
specimen("Writes", "input_untouched", Term, add_in_place)
specimen("Unlocks", "input_untouched", Term, unlock_and_add)
specimen("Rebinds", "input_untouched", Local, rebind)
specimen("HiddenTokens", "declared_reads", Term, lambda t: t.ctf)
specimen("HiddenLabels", "declared_reads", Term, lambda t: t.kf)
specimen("HiddenTerms", "declared_reads", Term, lambda t: t.letters)
specimen("NotOnlyTf", "declared_reads", Local, lambda c: c.tf / c.dl, tf_only=True)
specimen("HiddenSquares", "declared_reads", Term, lambda t: t.tf_squared)
specimen("HiddenClassSquares", "declared_reads", PerClass, lambda t: t.tf_squared_k)
specimen("HiddenInSum", "declared_reads", Term, lambda t: t.df / t.vocabulary.sum(lambda v: v.ctf))
specimen("SumsTwice", "vocabulary", Term, lambda t: t.df / t.vocabulary.sum(lambda v: v.df.sum()))
specimen("SumOfShares", "vocabulary", PerClass, lambda t: t.a * t.vocabulary.max(share_of_block))
specimen("Misspelt", "runs", PerClass, lambda t: t.tp)
specimen("Scalar", "shape", Local, lambda c: 1.0)
specimen("Transposed", "shape", PerClass, lambda t: t.a.T)
specimen("Unpooled", "shape", AllClass, lambda t: t.a)
specimen("Complex", "shape", Term, lambda t: t.df + 0j)
specimen("EmptyCell", "finite", PerClass, lambda t: t.a / t.c)
specimen("WarnsOnly", "finite", PerClass, lambda t: np.where(t.c > 0, t.a / t.c, 0))
specimen("QuietNan", "finite", Term, lambda t: np.where(t.df == t.N, np.nan, 1))
specimen("Overflows", "finite", Local, lambda c: c.tf**4)
specimen("UnseenTerm", "finite", Local, lambda c: c.tf / c.df)
specimen("OneDocument", "finite", Term, lambda t: t.df / np.log(t.N))
specimen("EmptyClass", "finite", PerClass, lambda t: t.F_k / t.T_k, reads=TOKENS)
specimen("HugeCorpus", "finite", Term, lambda t: np.exp(t.df))
specimen("NoVariance", "finite", Term, lambda t: 1 / (t.tf_squared - t.df), reads=("tf_squared",))
specimen("TermOfNoClass", "finite", AllClass, lambda t: t.kf * t.vocabulary.sum(lambda v: 1 / v.kf))
specimen("Negative", "sign", PerClass, lambda t: t.a - t.c)
specimen("NegativeBelowOne", "sign", Local, lambda c: 1 + np.log(c.tf))
specimen("Cancels", "nonzero", PerClass, lambda t: t.a + t.b - t.n_k)
specimen("FlooredAway", "nonzero", Local, lambda c: np.maximum(0, -c.tf))
specimen("WrongNorm", "declared_norm", Norm, lambda r: r.norm(r.weights), norm_order=1)
specimen("SignedSum", "positive_divisor", Norm, lambda r: r.sum(r.weights))
specimen("ZeroDivisor", "positive_divisor", Norm, lambda r: r.u - 1)
specimen("IdleTokens", "needless_traits", Term, lambda t: t.df, reads=TOKENS)
specimen("IdleSquares", "needless_traits", Term, lambda t: t.df, reads=("tf_squared",))
specimen("IdleTerms", "needless_traits", Term, lambda t: t.df, needs_terms=True)
specimen("IdleLabels", "needless_traits", AllClass, lambda t: t.df)
specimen("Remembers", "stateless", AllClass, None, score=remember_the_first_corpus)
specimen("Random", "stateless", Term, lambda t: np.random.default_rng().random(len(t.df)))
specimen("HoldsLambda", "pickle", Term, lambda t: t.df, __init__=hold_a_lambda)
specimen("RowNumber", "row_order", Norm, lambda r: number_of_each(r.u))
specimen("LocalRowNumber", "row_order", Local, lambda c: c.spread(number_of_each(c.rows.u)))
specimen("TermNumber", "term_order", Term, lambda t: number_of_each(t.df))
specimen("FirstClass", "class_names", AllClass, lambda t: t.a[0])
specimen("TieToFirst", "class_names", AllClass, lambda t: t.n_k[t.a.argmax(axis=0), 0])
specimen("BlockTotal", "block_size", PerClass, lambda t: t.a / (1 + t.a.sum(1, keepdims=True)))
specimen("BlockLargest", "block_size", Local, lambda c: c.tf / c.tf.max())
specimen("BlockInSum", "block_size", Term, lambda t: t.df / t.vocabulary.sum(plus_largest(t.df)))
specimen("BlockMean", "block_size", Norm, lambda r: r.u / r.u.mean())
specimen("Squeezes", "finite", Term, lambda t: t.df.squeeze())
specimen("LastDigits", "batches", Term, lambda t: t.ctf.view(np.int64) % 2, reads=TOKENS)
specimen("PeeksAtColumn", "shortcuts", PerClass, lambda t: t.a + t._columns)
specimen("NoTable", "shortcuts", Local, lambda c: c.tf / c.tf.max(), tf_only=True)
