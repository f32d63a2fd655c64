import warnings

import numpy as np
import pytest
from generated_text import collections
from hypothesis import given, settings
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

import termweight as tw
from termweight.text import stop_words

OPTIONS = [
    {},
    {"lowercase": False},
    {"strip_accents": "unicode"},
    {"strip_accents": "ascii"},
    {"strip_accents": lambda text: text.replace("é", "E")},
    {"ngram_range": (1, 3)},
    {"ngram_range": (2, 2), "stop_words": ["ae", "zz", "The", "some common"]},
    {"analyzer": "char", "ngram_range": (1, 3)},
    {"analyzer": "char", "ngram_range": (2, 50), "strip_accents": "unicode"},
    {"analyzer": "char_wb", "ngram_range": (1, 2)},
    {"analyzer": "char_wb", "ngram_range": (4, 6)},
    {"analyzer": "char_wb", "ngram_range": (9, 9), "preprocessor": str.upper},
    {"analyzer": str.splitlines},
    {"preprocessor": str.swapcase},
    {"token_pattern": r"(?u)\b\w+\b"},
    {"token_pattern": r"\w\w+"},
    {"token_pattern": r"\S+", "ngram_range": (1, 2)},
    {"token_pattern": r"(.)\w", "ngram_range": (1, 2)},
    {"tokenizer": lambda text: text.split(" "), "ngram_range": (1, 2), "stop_words": ["a"]},
]


def both(options):
    theirs = {"token_pattern": None} if "tokenizer" in options else {}
    return (
        tw.TermVectorizer("sublinear_tf*smooth_idf", **{"tokenizer": "sklearn", **options}),
        TfidfVectorizer(sublinear_tf=True, **theirs, **options),
    )


def assert_same(options, train, test):
    ours, theirs = both(options)
    assert abs(ours.fit_transform(train) - theirs.fit_transform(train)).max() < 1e-12
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert abs(ours.transform(test) - theirs.transform(test)).max() < 1e-12


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(options) or "default")
@settings(max_examples=25)
@given(documents=collections)
def test_generated_text(options, documents):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Your stop_words")
        ours, theirs = (each.build_analyzer() for each in both(options))
        assert list(map(ours, documents)) == list(map(theirs, documents))
        assert_same(options, ["some common words", *documents[1:]], [*documents, " " * 3000])


def test_every_shared_corpus(corpora_folder, corpus):
    names = [path.name.split(".")[0] for path in sorted(corpora_folder.glob("*.jsonl.gz"))]
    assert names
    for name in names:
        texts = [record["text"] for record in corpus(name)]
        assert_same({}, texts, texts[:50])


@pytest.mark.parametrize(
    "options",
    [
        {"ngram_range": (1, 2), "min_df": 2, "max_df": 0.05, "stop_words": "english"},
        {"analyzer": "char_wb", "ngram_range": (3, 5), "min_df": 0.01},
        {"vocabulary": ["the", "free", "call now"], "ngram_range": (1, 2)},
        {"vocabulary": {"you": 1, "call": 0}, "min_df": 10**6},
    ],
)
def test_options_on_real_text(corpus, options):
    texts = [record["text"] for record in corpus("sms_spam")]
    assert_same(options, texts[::2], texts[1::2])


def test_a_term_of_no_training_document_is_an_exception():
    ours, theirs = (
        each.fit(["aa"]).transform(["bb"]) for each in both({"vocabulary": ["aa", "bb"]})
    )
    assert (ours.nnz, theirs.nnz) == (0, 1)


def test_stop_words_that_cannot_match_are_reported():
    with pytest.warns(UserWarning, match=r"\['don', 'the'\] will stay"):
        tw.TermVectorizer(tokenizer="sklearn", stop_words=["The", "don't"]).fit(["the cat"])


def test_the_english_stop_words_are_the_same():
    assert sorted(stop_words.STOP_LISTS["english"]()) == sorted(ENGLISH_STOP_WORDS)


def test_inverse_transform():
    texts = ["bb aa", "", "cc"]
    vectorizer = tw.TermVectorizer()
    terms = vectorizer.inverse_transform(vectorizer.fit_transform(texts))
    assert [each.tolist() for each in terms] == [["aa", "bb"], [], ["cc"]]
    with pytest.raises(ValueError, match="2 columns"):
        vectorizer.inverse_transform(np.ones((1, 2)))
