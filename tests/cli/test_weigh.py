import inspect
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_svmlight_file

import termweight as tw
from termweight.cli.options import term_options
from termweight.io.corpus import CorpusFile


def assert_close(found, expected):
    np.testing.assert_allclose(found.toarray(), expected.toarray(), atol=1e-12)


def test_every_parameter_that_is_plain_data_is_a_flag():
    flags = set(inspect.signature(term_options).parameters)
    assert set(tw.TermVectorizer().get_params()) - flags == {"scheme", "preprocessor"}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-s logtf*rf --pos-label dog", {"scheme": "logtf*rf", "pos_label": "dog"}),
        ("--analyzer char --ngram-range 2 3", {"analyzer": "char", "ngram_range": (2, 3)}),
        ("--tokenizer sklearn --no-lowercase", {"tokenizer": "sklearn", "lowercase": False}),
        ("--token-pattern [a-e]+ --n-jobs 1", {"token_pattern": "[a-e]+"}),
        ("--strip-accents ascii --min-length 3", {"strip_accents": "ascii", "min_length": 3}),
        ("--stop-words english --dtype float32", {"stop_words": "english", "dtype": np.float32}),
        ("--stop-words function_words", {"stop_words": "function_words"}),
        ("--stop-words words.txt", {"stop_words": ["owl", "cat"]}),
        ("--vocabulary words.txt", {"vocabulary": ["owl", "cat"]}),
        ("--language english --stem", {"language": "english", "stem": True}),
        ("--min-df 4 --max-df 0.5", {"min_df": 4, "max_df": 0.5}),
        ("--max-features 4 --select chi2_max", {"max_features": 4, "select": "chi2_max"}),
    ],
)
def test_flags_give_the_library_result(run, pets, flags, options):
    Path("words.txt").write_bytes(b"\xef\xbb\xbfowl\r\n\r\ncat\r\n")
    summary = run(f"weigh pets.csv -o a.npz --json {flags}").json
    vectorizer = tw.TermVectorizer(**options)
    expected = vectorizer.fit_transform(*pets)
    assert_close(sp.load_npz("a.npz"), expected)
    assert sp.load_npz("a.npz").dtype == expected.dtype
    assert (summary["n_documents"], summary["n_terms"]) == expected.shape
    rows = Path("a.npz.terms.csv").read_text("utf-8").splitlines()[1:]
    assert [row.split('"')[1] for row in rows] == list(vectorizer.get_feature_names_out())


def test_svm_is_written_batch_by_batch(run, pets, monkeypatch):
    batches = CorpusFile.batches
    monkeypatch.setattr(CorpusFile, "batches", lambda corpus: batches(corpus, 100))
    monkeypatch.delattr(CorpusFile, "read")
    piped = Path("pets.csv").read_bytes()
    assert run("weigh - -o a.svm -s sqrt_tf*igm --min-df 4", stdin=piped).status == 0
    weights, numbers = load_svmlight_file("a.svm", zero_based=False)
    assert_close(weights, tw.TermVectorizer("sqrt_tf*igm", min_df=4).fit_transform(*pets))
    assert numbers.tolist() == [0, 1, 2] * 6


def test_fit_on_keeps_the_training_columns_and_class_numbers(run, pets, write_csv):
    write_csv("test.csv", ["an owl hoots", "new words"], ["owl", "dog"])
    status, out, _ = run("weigh test.csv --fit-on pets.csv -o a.svm -s tf*chi2")
    assert status == 0
    assert "Empty rows: 1." in out
    expected = tw.TermVectorizer("tf*chi2").fit(*pets).transform(["an owl hoots", "new words"])
    weights, numbers = load_svmlight_file("a.svm", zero_based=False, n_features=expected.shape[1])
    assert_close(weights, expected)
    assert numbers.tolist() == [2, 1]


def test_fit_on_warns_when_a_new_class_may_move_the_numbers(run, pets, write_csv):
    write_csv("test.csv", ["an owl hoots", "an ant"], ["owl", "ant"])
    status, _, err = run("weigh test.csv --fit-on pets.csv -o a.svm")
    assert status == 0
    assert "Warning: the training set lacks the class 'ant'" in err


def test_labels_are_needed_only_by_a_supervised_scheme(run):
    Path("plain.txt").write_text("the cat purrs\nthe dog barks\n")
    assert run("weigh plain.txt -o a.npz --json").json["n_terms"] == 5
    assert "found no labels" in run("weigh plain.txt -o a.npz -s tf*rf").err


def test_several_labels_a_document(run):
    Path("tags.txt").write_text("__label__b __label__a hot oven\n__label__c cold oven\n")
    assert run("weigh tags.txt -o a.svm -s tf*rf").status == 0
    assert load_svmlight_file("a.svm", multilabel=True)[1] == [(0, 1), (2,)]


def test_a_failed_write_names_its_file_and_leaves_nothing(run, pets):
    resource = pytest.importorskip("resource")
    assert run("weigh pets.csv -o a.svm").status == 0
    before = sorted(os.listdir())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        status, _, err = run("weigh pets.csv -o b.svm")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, err.splitlines()[-1]) == (1, "Error: b.svm: File too large.")
    assert sorted(os.listdir()) == before


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without telling it.")
def test_termination_leaves_nothing(pets):
    script = """
import os, signal
import termweight.io.matrices as matrices
from termweight.__main__ import run

def terminate(*arguments):
    assert len(os.listdir()) == 5
    os.kill(os.getpid(), signal.SIGTERM)

matrices._svm_lines = terminate
run()
"""
    done = subprocess.run([sys.executable, "-c", script, "weigh", "pets.csv", "-o", "a.svm"])
    assert (done.returncode, os.listdir()) == (143, ["pets.csv"])


@pytest.mark.parametrize("flags", ["", "--label target"])
def test_a_test_file_without_the_label_column_has_no_labels(run, flags):
    Path("a.csv").write_text("place,text,target\nrome,cat purrs,1\nrome,dog barks,2\n")
    Path("b.csv").write_text("place,text\nrome,cat naps\nrome,dog naps\n")
    status, _, err = run(f"weigh b.csv --fit-on a.csv -o b.svm {flags}")
    assert (status, err.count("labels from")) == (0, 1)
    assert load_svmlight_file("b.svm")[1].tolist() == [0, 0]
