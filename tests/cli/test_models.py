"""`train`, `predict` and `explain`."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import termweight as tw


@pytest.fixture
def model(run, pets):
    assert run("train pets.csv -o model -s tf*idf").status == 0
    return tw.load("model")


def json_lines(outcome):
    assert outcome.status == 0, outcome.err
    return list(map(json.loads, outcome.out.splitlines()))


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-s Auto --seed 3", {"random_state": 3}),
        ("-s tf*rf --min-df 4", {"scheme": "tf*rf", "vectorizer": tw.TermVectorizer(min_df=4)}),
        ("-s tf -s tf*igm", {"scheme": ["tf", "tf*igm"]}),
    ],
)
def test_train_gives_the_library_result(run, pets, flags, options):
    summary = run(f"train pets.csv -o model --json {flags}").json
    assert (summary["n_documents"], summary["classes"]) == (18, ["cat", "dog", "owl"])
    expected = tw.TermClassifier(**options).fit(*pets).predict_proba(pets[0])
    np.testing.assert_array_equal(tw.load("model").predict_proba(pets[0]), expected)


def test_predict_reads_the_training_file(run, pets, model):
    assert run("predict model pets.csv").out.splitlines() == pets[1]


def test_probabilities(run, model):
    expected = model.predict_proba(["it barks"])[0]
    assert run("predict model - -p", stdin=b"it barks\n").out == f"dog\t{expected[1]:.4f}\n"
    assert json_lines(run("predict model - -p --json", stdin=b"it barks")) == [
        {"label": "dog", "probabilities": dict(zip(model.classes_, expected, strict=True))}
    ]


def test_one_line_a_record_whatever_the_labels(run, pets, write_csv):
    names = {"cat": "two\nlines", "dog": "[red]\x1b[2J", "owl": "a\tb\u2028c"}
    write_csv("odd.csv", pets[0], map(names.get, pets[1]))
    run("train odd.csv -o model -s tf")
    texts = b"purrs\n\nbarks\nhoots\n"
    first, _, *rest = run("predict model -", stdin=texts).out.splitlines()
    assert [first, *rest] == ["two\\nlines", "[red]\\x1b[2J", "a\\tb\\u2028c"]
    first, _, *rest = json_lines(run("predict model - --json", stdin=texts))
    assert [each["label"] for each in (first, *rest)] == list(names.values())
    for line in ("explain model", "explain model barks"):
        assert "[red]\\x1b[2J" in run(line).out


def test_no_records_give_no_lines(run, model):
    assert run("predict model -")[:2] == (0, "")


def test_a_live_pipe_is_answered_before_more_is_read(run, model, capsys):
    arrivals = [
        b'{"text": "purrs"}\n\n',
        b'{"text": "barks"}\n{"text": "hoots"}\n{"te',
        b'xt": "cat"}\n',
    ]
    printed = []

    class Pipe(io.BytesIO):
        def read1(self, size):
            printed.append(capsys.readouterr().out)
            return arrivals.pop(0) if arrivals else b""

    assert run("predict model -", stdin=Pipe()).status == 0
    assert printed[:4] == ["", "cat\n", "dog\nowl\n", "cat\n"]


def test_a_folder_s_results_name_their_files(run, model, monkeypatch):
    monkeypatch.setattr("termweight.cli.predict._BATCH_CHARACTERS", 1)
    Path("inbox").mkdir()
    Path("inbox/b.txt").write_text("it\nbarks")
    Path("inbox/a.txt").write_text("it hoots")
    assert run("predict model inbox").out == "inbox/a.txt\towl\ninbox/b.txt\tdog\n"


@pytest.mark.parametrize("form", [list, np.array, sp.csr_matrix])
def test_several_labels_a_document(run, form):
    texts = ["hot", "sweet", "hot sweet", "plain"] * 5
    indicator = [[1, 0], [0, 1], [1, 1], [0, 0]] * 5
    labels = [{0}, {1}, {0, 1}, set()] * 5 if form is list else form(indicator)
    tw.save(tw.TermClassifier("tf").fit(texts, labels), "model")
    lines = b"sweet hot\nplain\nsweet\n"
    assert run("predict model -", stdin=lines).out == "0\t1\n\n1\n"
    results = json_lines(run("predict model - --json", stdin=lines))
    assert [each["labels"] for each in results] == [[0, 1], [], [1]]
    assert run("explain model hot --class 1 --json").json["label"] == 1


def test_explain(run, model):
    assert run("explain model --json", "it barks").json == model.explain("it barks").to_dict()
    assert run("explain model", "it barks").out == f"{model.explain('it barks')}\n"
    assert run("explain model --json").json == model.top_terms().to_dict()
    assert "'cat', 'dog', 'owl'" in run("explain model barks --class emu").err
    assert "--class needs" in run("explain model --class cat").err


def test_long_cells_wrap_on_a_narrow_terminal(run, monkeypatch):
    texts = ["alpha beta gamma delta epsilon zeta", "one two three four five six seven"]
    tw.save(tw.TermClassifier("tf").fit(texts, ["greek", "count"]), "model")
    wide = run("explain model").out.splitlines()
    monkeypatch.setenv("COLUMNS", "28")
    narrow = run("explain model").out.splitlines()
    assert max(map(len, narrow)) <= 28 < max(map(len, wide))
    assert " ".join(narrow[2:]).split() == " ".join(wide[2:]).split()


def test_a_saved_vectoriser_explains_terms_but_does_not_predict(run, pets):
    tw.save(tw.TermVectorizer("tf*rf").fit(*pets), "model")
    assert run("explain model barks --json").json["df"] == 6
    assert "Name a term" in run("explain model").err
    status, _, err = run("predict model pets.csv")
    assert status == 1
    assert "termweight train" in err


def test_swapped_arguments_name_the_file_that_is_no_model(run, model):
    status, out, err = run("predict pets.csv model")
    assert (status, out) == (1, "")
    assert "pets.csv" in err
