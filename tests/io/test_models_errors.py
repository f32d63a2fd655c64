"""What can't be saved or loaded says why, and what changes around a file can't change it."""

import datetime
import enum
import errno
import pickle
import sys
import tracemalloc
import zipfile

import attrs
import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.schemes import registry

TEXTS = ["the cat purrs purrs", "a cat naps", "the dog barks", "dogs nap"]
LABELS = ["cat", "cat", "dog", "dog"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.tw"


@pytest.fixture
def register(monkeypatch):
    """`register(name, cls)`, in a registry that lasts for one test."""
    monkeypatch.setattr(registry, "_default", None)
    return tw.register


class OwnVectorizer(tw.TermVectorizer):
    pass


class OwnSvm(LinearSVC):
    pass


Animal = enum.StrEnum("Animal", "cat dog")
DAYS = [datetime.date(2020, 1, day) for day in (1, 1, 2, 2)]


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (make_pipeline(tw.TermVectorizer(), LinearSVC()), LABELS, "not a Pipeline"),
        (OwnVectorizer(), LABELS, "not a OwnVectorizer"),
        (tw.TermVectorizer(tokenizer=lambda text: text.split()), None, "tokenizer: .* function"),
        (tw.TermVectorizer(analyzer=str.split), None, "analyzer: .* function"),
        (tw.TermVectorizer(strip_accents=str.lower), None, "strip_accents: .* function"),
        (tw.TermVectorizer(stop_words=iter(["a"])), None, "stop_words: .* list_iterator"),
        (tw.TermVectorizer("rf"), list(map(Animal, LABELS)), "labels: .* Animal"),
        (tw.TermClassifier("tf"), DAYS, "labels: .* date"),
        (tw.TermClassifier("tf", vectorizer=tw.TermVectorizer(preprocessor=str)), LABELS, "prepro"),
        (tw.TermClassifier("tf", estimator=KNeighborsClassifier(1)), LABELS, "is not linear"),
        (tw.TermClassifier("tf", estimator=OwnSvm()), LABELS, r"set_params\(estimator=None\)"),
    ],
    ids=range(11),
)
def test_what_is_not_plain_data_is_refused_and_the_old_file_stays(model, labels, message, path):
    path.write_bytes(b"old")
    with pytest.raises(TypeError, match=message):
        tw.save(model.fit(TEXTS, labels), path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


def test_any_linear_model_is_saved_without_its_estimator(path):
    model = tw.TermClassifier("tf", estimator=OwnSvm()).fit(TEXTS, LABELS)
    before = model.decision_function(TEXTS)
    tw.save(model.set_params(estimator=None), path)
    assert np.array_equal(tw.load(path).decision_function(TEXTS), before)


def test_a_function_that_the_fit_used_is_refused_after_it_is_unset(path):
    model = tw.TermVectorizer(preprocessor=str.upper).fit(TEXTS).set_params(preprocessor=None)
    with pytest.raises(TypeError, match="preprocessor"):
        tw.save(model, path)


@pytest.mark.parametrize("cls", [tw.TermWeighter, tw.TermVectorizer, tw.TermClassifier])
def test_an_unfitted_model_is_refused(cls, path):
    with pytest.raises(NotFittedError):
        tw.save(cls(), path)
    assert not path.exists()


def test_a_full_disk_leaves_the_old_file(path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        tw.save(tw.TermVectorizer().fit(TEXTS), path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


def term_factor(power, **traits):
    return type("Rarity", (tw.TermFactor,), {"score": lambda self, t: t.df**-power, **traits})


def local_factor(default, offset=0):
    @attrs.frozen
    class Damped(tw.CountFactor):
        k: float = default

        def weigh(self, c):
            return c.tf / (c.tf + self.k) + offset

    return Damped


@pytest.mark.parametrize("cls", [tw.TermVectorizer, tw.TermClassifier])
def test_a_changed_global_factor_default_or_stop_list_changes_nothing(
    cls, path, register, monkeypatch
):
    register("rarity", term_factor(1))
    register("damped", local_factor(1.0))
    model = cls("damped*rarity")
    prefix = "vectorizer__" * (cls is tw.TermClassifier)
    model.set_params(**{f"{prefix}stop_words": "english", f"{prefix}ngram_range": (1, 2)})
    tw.save(model.fit(TEXTS, LABELS), path)
    register("rarity", term_factor(2))
    register("damped", local_factor(9.0))
    monkeypatch.setattr("sklearn.feature_extraction.text.ENGLISH_STOP_WORDS", {"cat"})

    def result(model):
        texts = [*TEXTS, "cat the purrs"]
        return model.decision_function(texts) if prefix else model.transform(texts).toarray()

    assert np.array_equal(result(tw.load(path)), result(model))
    assert not np.allclose(result(tw.load(path)).sum(), result(model.fit(TEXTS, LABELS)).sum())


def test_a_changed_local_factor_is_noticed(path, register):
    register("damped", local_factor(1.0))
    tw.save(tw.TermVectorizer("damped*idf").fit(TEXTS), path)
    register("damped", local_factor(1.0, offset=0.001))
    with pytest.raises(tw.TermweightError, match="'damped' no longer gives the values"):
        tw.load(path)


def counting(formula):
    return type("Local", (tw.CountFactor,), {"weigh": lambda self, c: formula(c)})


def dividing(formula):
    return type("Norm", (tw.RowNormaliser,), {"divisor": lambda self, r: formula(r)})


@pytest.mark.parametrize("cls", [tw.TermVectorizer, tw.TermClassifier, tw.TermIndex])
@pytest.mark.parametrize(
    ("make", "formula", "then", "now"),
    [
        (counting, lambda c, k: np.minimum(c.tf, k), 10, 6),
        (counting, lambda c, k: np.minimum(c.tf, k), 50_000, 100_000),
        (counting, lambda c, k: np.maximum(c.tf, k), 0.25, 0.5),
        (counting, lambda c, k: np.where(c.tf == k, 1, c.tf), 99, 100),
        (counting, lambda c, k: np.where(c.tf % 1, np.nan, np.minimum(c.tf, k)), 10, 6),
        (counting, lambda c, k: c.tf / np.minimum(c.dl, k), 500, 1000),
        (counting, lambda c, k: c.tf * k, 1e-20, 2e-20),
        (dividing, lambda r, k: np.minimum(r.u, k), 50, 100),
        (dividing, lambda r, k: np.maximum(r.dl, k), 2, 3),
    ],
    ids=range(9),
)
def test_a_change_is_noticed_whichever_counts_it_touches(
    cls, make, formula, then, now, path, register
):
    register("changed", make(lambda view: formula(view, then)))
    tw.save(cls("changed" if make is counting else "tf|changed").fit(TEXTS, LABELS), path)
    assert type(tw.load(path)) is cls
    register("changed", make(lambda view: formula(view, now)))
    with pytest.raises(tw.TermweightError, match="changed' no longer gives the values"):
        tw.load(path)


def test_a_formula_that_only_rounds_differently_is_the_same(path, register):
    register("changed", counting(lambda c: np.log(1 + c.tf) / np.log(2) - 1))
    tw.save(tw.TermVectorizer("changed").fit(TEXTS), path)
    register("changed", counting(lambda c: np.log1p(c.tf) * np.log2(np.e) - 1))
    assert "cat" in tw.load(path).vocabulary_


def test_a_factor_that_now_reads_more_is_noticed(path, register):
    register("rarity", term_factor(1))
    tw.save(tw.TermVectorizer("rarity").fit(TEXTS), path)
    register("rarity", term_factor(1, reads=("tokens",)))
    with pytest.raises(tw.TermweightError, match=r"does not hold \(tokens\)"):
        tw.load(path)


def test_a_factor_that_its_name_no_longer_means_is_refused_at_save(path, register):
    register("rarity", term_factor(1))
    model = tw.TermVectorizer("rarity").fit(TEXTS)
    register("rarity", term_factor(2))
    with pytest.raises(ValueError, match="'rarity' is not the installed or registered name"):
        tw.save(model, path)
    registry._default = None
    with pytest.raises(ValueError, match="'rarity' is not the installed or registered name"):
        tw.save(model, path)


@pytest.mark.parametrize(
    ("package", "remedy"), [("tw-rare", "'tw-rare'; install"), ("tw.register", "call termweight")]
)
def test_a_missing_plugin_is_named(package, remedy, path, register):
    hook = staticmethod(tw.hookimpl(lambda: {"rarity": term_factor(1)}))
    registry.default_registry().add_plugin(
        type("Plugin", (), {"termweight_factors": hook}), package
    )
    tw.save(tw.TermVectorizer("rarity").fit(TEXTS), path)
    registry._default = None
    with pytest.raises(tw.TermweightError, match=f"'rarity' is missing.*{remedy}"):
        tw.load(path)


def test_a_missing_or_other_stemmer_is_named(path, monkeypatch):
    tw.save(tw.TermVectorizer(language="english", stem=True).fit(TEXTS), path)
    monkeypatch.setattr("termweight.io.models.text._stemmer_version", lambda: "99")
    with pytest.warns(UserWarning, match="PyStemmer .* '99' is installed"):
        tw.save(tw.load(path).partial_fit(TEXTS), path)
    with pytest.warns(UserWarning, match="PyStemmer .* '99' is installed"):
        tw.load(path)
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    with pytest.raises(ImportError, match="stem extra"):
        tw.load(path)


def test_a_pickle_is_not_opened(path):
    class Trap:
        def __reduce__(self):
            return path.with_name("sprung").mkdir, ()

    path.write_bytes(pickle.dumps(Trap()))
    with pytest.raises(tw.TermweightError, match=r"model\.tw: it is not a model.*pickle"):
        tw.load(path)
    assert not path.with_name("sprung").exists()


def test_an_archive_is_not_unpacked(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.json", bytes(10**6))
    with pytest.raises(tw.TermweightError, match="not a model"):
        tw.load(path)


def test_a_newer_file_is_refused_whatever_follows_its_version(path):
    path.write_bytes(b"termweight model 12 in another layout")
    with pytest.raises(tw.TermweightError, match=r"version 12, is newer.*Upgrade"):
        tw.load(path)


def test_every_truncation_and_changed_byte_is_noticed(path):
    tw.save(tw.TermWeighter("tf").fit([[1]]), path)
    whole = path.read_bytes()
    cuts = [whole[:end] for end in range(len(whole))]
    flips = [whole[:i] + bytes([byte ^ 1]) + whole[i + 1 :] for i, byte in enumerate(whole)]
    for content in (*cuts, *flips, whole + b"\n"):
        path.write_bytes(content)
        with pytest.raises(tw.TermweightError, match=r"damaged|version 3, is newer"):
            tw.load(path)


@pytest.mark.parametrize(("json_bytes", "array_bytes"), [(2, 2**31), (2**26 + 1, 0)])
def test_a_file_past_the_limit_is_refused_before_it_is_read(json_bytes, array_bytes, path):
    load = tw.load
    with path.open("wb") as file:
        first = file.write(f"termweight model 1 {json_bytes} {array_bytes}\n".encode())
        file.truncate(first + json_bytes + array_bytes + 4)
    tracemalloc.start()
    try:
        with pytest.raises(tw.TermweightError, match=r"limit of 2,147,483,648.*max_bytes"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()
        path.unlink()


def test_the_caller_sets_the_limit(path):
    tw.save(tw.TermVectorizer().fit(TEXTS), path)
    with pytest.raises(tw.TermweightError, match="limit of 1,000"):
        tw.load(path, max_bytes=1000)
    assert "cat" in tw.load(path, max_bytes=10**6).vocabulary_
    with pytest.raises(ValueError, match="max_bytes must be"):
        tw.load(path, max_bytes=None)
