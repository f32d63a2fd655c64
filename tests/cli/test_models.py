"""`train`, `predict` and `explain`."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from corpus_files import table

import termweight as tw
from termweight.io.corpus import read_corpus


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
    monkeypatch.setattr("termweight.cli.predict.BATCH_CHARACTERS", 1)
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


def test_train_reports_its_score_its_classes_and_its_size(run, pets, write_csv):
    summary = run("train pets.csv -o model --json").json
    assert summary["class_sizes"] == {"cat": 6, "dog": 6, "owl": 6}
    assert summary["n_bytes"] == Path("model").stat().st_size
    n_held_out = tw.TermClassifier().fit(*pets).held_out_score_.n_documents
    assert summary["held_out"] == {"metric": "accuracy", "value": 1.0, "n_documents": n_held_out}
    assert "Held-out accuracy: 100.0%" in run("train pets.csv -o model").out
    labels = [f"class{k % 20}" for k in range(60)] + ["typo"]
    write_csv("many.csv", [f"{label} word{k}" for k, label in enumerate(labels)], labels)
    out = run("train many.csv -o model -s tf").out
    assert "... 9 more ..." in out
    assert "typo (1)\n" in out
    assert f"({Path('model').stat().st_size / 1000:.1f} kB)" in out


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--class-weight balanced", {"class_weight": "balanced"}),
        ("--class-weight cat=5 --class-weight owl=0.5", {"class_weight": {"cat": 5, "owl": 0.5}}),
    ],
)
def test_weights(run, pets, flags, options):
    weights = [k % 4 for k in range(18)]
    Path("a.csv").write_text(table([("text", "pet", "n"), *zip(*pets, weights, strict=True)]))
    assert run(f"train a.csv -o model -s tf --weight n --json {flags}").json["n_documents"] == 13
    expected = tw.TermClassifier("tf", **options).fit(*pets, sample_weight=weights)
    loaded = tw.load("model")
    assert loaded.class_weight == options["class_weight"]
    np.testing.assert_array_equal(loaded.predict_proba(pets[0]), expected.predict_proba(pets[0]))


def test_weights_may_have_a_decimal_comma_unless_it_could_mark_thousands(run, pets):
    def train(cells):
        rows = [("text", "pet", "n"), *zip(*pets, cells * 6, strict=True)]
        Path("a.csv").write_text(table(rows, delimiter=";"))
        return run("train a.csv -o model -s tf --weight n")

    assert train(["0,5", "0,125", "2"]).status == 0
    expected = tw.TermClassifier("tf").fit(*pets, sample_weight=[0.5, 0.125, 2] * 6)
    found = tw.load("model").predict_proba(pets[0])
    np.testing.assert_array_equal(found, expected.predict_proba(pets[0]))
    assert "record 2 has '1,250'" in train(["1", "1,250", "2"]).err


def test_a_missing_column_is_reported_of_standard_input(run, model):
    outcome = run("predict model -", stdin=b"id,body\n1,The cat purrs\n,\n")
    assert "'text', which standard input lacks" in outcome.err
    assert len(outcome.out.splitlines()) == 2


def test_max_size(run, write_csv):
    texts = [" ".join(f"w{k % 2}x{k * n % 997}" for n in range(30)) for k in range(100)]
    write_csv("a.csv", texts, "ab" * 50)
    assert run("train a.csv -o model --json").json["n_bytes"] > 8000
    assert run("train a.csv -o model --max-size 8kB --json").json["n_bytes"] <= 8000
    assert run("train a.csv -o model -s tf --max-size 1.5MiB").status == 0
    assert tw.load("model").max_bytes == 1.5 * 2**20


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train pets.csv -o m --dtype float32", "No such option"),
        ("train pets.csv -o m --max-size big", "such as 500kB"),
        ("train pets.csv -o m --class-weight cat", "like spam=5"),
        ("train pets.csv -o m --class-weight emu=2", "'emu', which is not a class"),
        ("train pets.csv -o m --weight text", "record 1 has 'The cat"),
        ("predict model pets.csv --top-k 0", "at least 1"),
        ("predict model pets.csv --threshold 80", "from 0 to 1"),
        ("predict model pets.csv --keep id", "'id' is not a column"),
        ("predict model pets.csv -o a.xlsx", ".csv, .tsv, .jsonl"),
        ("predict model pets.csv -o pets.csv", "it is an input"),
        ("explain model one two", "Give one TEXT"),
        ("explain model - -", "Only one TEXT"),
    ],
)
def test_mistakes(run, model, line, message):
    status, out, err = run(line)
    assert (bool(status), out) == (True, "")
    assert message in err


def test_top_k_and_threshold(run, model):
    texts, lines = ["it barks", "at night"], b"it barks\nat night\n"
    best = model.top_k(texts, 2)
    assert json_lines(run("predict model - -k 2 -p --json", stdin=lines)) == [
        {"labels": [label for label, _ in each], "probabilities": dict(each)} for each in best
    ]
    between = (best[0][0][1] + best[1][0][1]) / 2
    for flags in ("", "--top-k 9"):
        assert run(f"predict model - --threshold {between} {flags}", stdin=lines).out == "dog\n\n"
    answers = json_lines(run(f"predict model - --threshold {between} --json", stdin=lines))
    assert answers == [{"label": "dog"}, {"label": None}]


def test_kept_columns_and_output_files(run, model):
    Path("a.csv").write_text("id,text,label\n=1+1,it barks,x\n,,\n07,it hoots,y\n")
    line = "predict model a.csv --keep id --keep label --threshold 0.5"
    assert run(line).out == "=1+1\tx\tdog\n\t\t\n07\ty\towl\n"
    assert run(f"{line} -o b.csv")[:2] == run(f"{line} -o b.jsonl")[:2] == (0, "")
    assert Path("b.csv").read_text() == "id,input_label,label\n'=1+1,x,dog\n,,\n07,y,owl\n"
    assert Path("b.jsonl").read_text() == run(f"{line} --json").out
    assert json_lines(run(f"{line} --json"))[0] == {
        "id": "=1+1",
        "input_label": "x",
        "label": "dog",
    }
    run("predict model a.csv -k 2 -p --threshold 0.5 -o b.csv")
    header, first, second, _ = Path("b.csv").read_text().splitlines()
    assert header == "label_1,probability_1,label_2,probability_2"
    assert (first, second) == (f"dog,{model.predict_proba(['it barks']).max().round(6)},,", ",,,")


def test_several_labels_in_a_table(run):
    rows = [("hot", "a"), ("sweet", "b"), ("hot sweet", "a|b"), ("plain", "")] * 5
    Path("a.csv").write_text(table([("text", "tags"), *rows]))
    assert run("train a.csv -o model -s tf --label-separator |").status == 0
    assert run("predict model a.csv --keep text -o b.csv").status == 0
    assert read_corpus("b.csv") == read_corpus("a.csv", label_separator="|")
    assert run("predict model - --threshold 0", stdin=b"plain").out == "a\tb\n"
    assert run("evaluate model a.csv --json").json["micro_f1"] == 1


def test_a_model_remembers_its_columns(run, pets):
    texts, labels = pets
    rows = ((text, "the story follows", label, "x") for text, label in zip(*pets, strict=True))
    Path("a.csv").write_text(table([("headline", "text", "pet", "label"), *rows]))
    run("train a.csv -o model -s tf --text headline --label pet")
    assert run("predict model a.csv").out.split() == labels
    assert run("evaluate model a.csv --json").json["accuracy"] == 1
    assert tw.load("model").predict(texts).tolist() == labels
    _, out, err = run("predict model pets.csv")
    assert out.split() == labels
    assert "Warning: the model was trained on the column 'headline'" in err

    run("train a.csv -o model -s tf --text text --text headline --label pet")
    for flags in ("", "--text headline --text text"):
        assert run(f"predict model a.csv {flags}").out.split() == labels
    assert "text columns 'text', 'headline'" in run("predict model pets.csv").err
    assert run("explain model story barks --json").json["label"] == "dog"


def test_a_remembered_column_is_never_mistaken(run, pets):
    Path("a.csv").write_text(table([("dog", "label"), *zip(*pets, strict=True)]))
    run("train a.csv -o model -s tf")
    Path("b.csv").write_text(table([*zip(*pets, strict=True)][1:]))
    assert run("predict model b.csv").out.split() == pets[1][1:]
    Path("a.csv").write_text(table((y, text, "x1") for text, y in zip(*pets, strict=True)))
    assert run("train a.csv -o model -s tf --text 2 --label 1").status == 0
    assert run("predict model a.csv").out.split() == pets[1]
    assert "--text" in run("predict model b.csv").err


def test_a_model_with_numeric_columns(run, pets):
    frame = pd.DataFrame({"text": pets[0], "legs": [4, None, 2] * 6, "v": [[0, 1.5], [1, 0]] * 9})
    model = tw.TermClassifier("tf").fit(frame, pets[1])
    tw.save(model, "model")
    frame.to_csv("a.csv")
    answers = json_lines(run("predict model a.csv -p --json"))
    shares = [list(each["probabilities"].values()) for each in answers]
    np.testing.assert_array_equal(shares, model.predict_proba(frame))


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_a_column_has_the_role_that_python_gives_it(run, suffix):
    draw = np.random.default_rng(0)
    labels = draw.integers(3, size=90)
    frame = pd.DataFrame(
        {
            "body": [f"word{a} and word{b}" for a, b in draw.integers(30, size=(90, 2))],
            "amount": (labels + draw.normal(size=90) / 5).round(2),
            "paid": labels == 1,
            "code": np.where(labels, labels, np.nan),
            "row": range(90),
        }
    )
    whole, name = frame.assign(label=labels), f"a.{suffix}"
    whole.to_csv("a.csv"), whole.to_parquet("a.parquet")
    whole.to_json("a.jsonl", orient="records", lines=True)
    trained = run(
        f"train {name} -o model --text body", *(f"--column={c}" for c in frame.columns[1:])
    )
    assert "body (text), amount (number), paid (number), code (number)\n" in trained.out
    assert "Left out 'row'" in trained.err
    with pytest.warns(UserWarning, match="Left out 'row'"):
        expected = tw.TermClassifier().fit(frame, labels.astype(str)).predict_proba(frame)
    answers = json_lines(run(f"predict model {name} -p --json"))
    np.testing.assert_array_equal([list(a["probabilities"].values()) for a in answers], expected)
    assert run(f"evaluate model {name} --json").json["accuracy"] > 0.97


def test_explain_reads_standard_input(run, model):
    assert (
        run("explain model -", stdin=b"it\r\nbarks\r\n").out == run("explain model", "it barks").out
    )


def test_evaluate_says_when_it_takes_another_label_column(run, pets):
    Path("b.csv").write_text("text,category\ncat purrs,cat\ndog barks,dog\n")
    run("train pets.csv -o model -s tf")
    assert "trained on the column 'label'" in run("evaluate model b.csv").err
    assert "trained on" not in run("evaluate model b.csv --label category").err


def test_a_line_break_as_separator_can_be_typed(run, write_csv):
    write_csv("a.csv", ["hot oven", "cold oven", "hot bread"], ["a", "a\nb", "b"])
    assert "--label-separator '\\n'" in run("train a.csv -o model").err
    sizes = run("train a.csv -o model --json --label-separator \\n").json["class_sizes"]
    assert sizes == {"a": 2, "b": 2}
