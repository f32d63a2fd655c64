"""`evaluate`, with scikit-learn's metrics as the oracle."""

import json
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from corpus_files import json_lines
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import termweight as tw
from termweight.reports.confusion_matrix import draw_confusions


@pytest.fixture
def model(pets):
    tw.save(model := tw.TermClassifier("tf*idf").fit(*pets), "model")
    return model


@pytest.mark.parametrize("characters", [1, 10**6])
def test_one_label(run, pets, model, write_csv, monkeypatch, characters):
    monkeypatch.setattr("termweight.cli.evaluate.BATCH_CHARACTERS", characters)
    texts = [*pets[0], "The owl hoots", "at home it barks", "barks", "an emu runs"]
    labels, predicted = [*pets[1], "cat", "cat", "cat", "emu"], model.predict(texts)
    write_csv("test.csv", texts, labels)
    outcome = run("evaluate model test.csv --json --mislabelled 2 -k 3")
    found = outcome.json
    assert "never learnt 'emu'" in outcome.err
    assert found["accuracy"] == found["micro_f1"] == 18 / 22
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(labels, predicted, average="macro"))
    assert found["accuracy_interval"] == pytest.approx(
        binomtest(18, 22).proportion_ci(method="wilson")
    )
    expected = metrics.precision_recall_fscore_support(
        labels, predicted, average=None, zero_division=0
    )
    by_class = [list(each.values())[1:] for each in found["classes"]]
    np.testing.assert_allclose(by_class, np.transpose(expected)[[0, 1, 3, 2]])
    assert found["confusions"][0] == {"label": "cat", "predicted": "dog", "count": 2}
    assert found["recall_at_3"] == 21 / 22
    shares = model.predict_proba(texts[18:21])
    rows = 19 + np.argsort(shares[:, 0] - shares.max(axis=1))[:2]
    assert [(each["row"], each["text"]) for each in found["mislabelled"]] == [
        (row, texts[row - 1]) for row in rows
    ]


def test_several_labels(run):
    texts, labels = ["hot", "sweet", "hot sweet", "sour", "plain"], ["a", "b", "ab", "c", ""]
    model = tw.TermClassifier("tf").fit(texts * 5, list(map(set, labels)) * 5)
    tw.save(model, "model")
    labels = ["a", "c", "abc", "c", ""]
    records = ({"text": t, "labels": list(y)} for t, y in zip(texts, labels, strict=True))
    Path("test.jsonl").write_text(json_lines(records))
    found = run("evaluate model test.jsonl --json").json
    binarizer = MultiLabelBinarizer()
    truth, predicted = binarizer.fit_transform(labels), binarizer.transform(model.predict(texts))
    assert found["accuracy"] == 3 / 5
    for average in ("micro", "macro"):
        expected = metrics.f1_score(truth, predicted, average=average)
        assert found[f"{average}_f1"] == pytest.approx(expected)
    assert (found["precision_at_1"], found["recall_at_1"]) == (3 / 5, 3 / 6)
    assert (found["precision_at_5"], found["recall_at_5"]) == pytest.approx((6 / 15, 1))
    assert found["confusions"] == [{"label": "c", "predicted": "b", "count": 1}]
    assert sorted(each["row"] for each in found["mislabelled"]) == [2, 3]
    assert "precision at 3" in run("evaluate model test.jsonl").out


def test_labels_are_matched_however_a_tool_spelled_them(run, pets, write_csv):
    tw.save(tw.TermClassifier("tf").fit(pets[0], [1, 2, 3] * 6), "model")
    write_csv("test.csv", pets[0], ["1.0", "2.0", "3.0"] * 6)
    assert run("evaluate model test.csv --json").json["accuracy"] == 1
    status, _, err = run("evaluate model pets.csv")
    assert status == 1
    assert "('cat', 'dog', 'owl') are not the model's" in err


def test_files_and_tables(run, pets, write_csv):
    write_csv("odd.csv", pets[0], ["=1+1", "$x_$", "<b>"] * 6)
    run("train odd.csv -o model -s tf")
    status, out, _ = run("evaluate model odd.csv -o a.csv -o a.json -o a.html --plot a.svg")
    assert status == 0
    assert "accuracy  100.00  82.41 to 100.00" in out
    assert json.loads(Path("a.json").read_text()) == run("evaluate model odd.csv --json").json
    assert "'=1+1,1.0,1.0,1.0,6" in Path("a.csv").read_text()
    assert "&lt;b&gt;" in Path("a.html").read_text()
    assert "$x_$" in Path("a.svg").read_text()
    assert "Cannot draw" in run("evaluate absent absent.csv --plot a.csv").err


def test_a_large_confusion_matrix_shows_the_confused_classes_together():
    counts = sp.lil_array(5 * np.eye(300, dtype=int))
    counts[7, 290] = 3
    axes = draw_confusions(counts, counts.sum(axis=1), list(map(str, range(300)))).axes[0]
    names = [each.get_text() for each in axes.get_yticklabels()]
    assert len(names) == 100
    assert abs(names.index("7") - names.index("290")) == 1
    cell = [names.index("290") + 0.5, names.index("7") + 0.55]
    assert [list(each.get_position()) for each in axes.texts if each.get_text() == "3"] == [cell]


@pytest.mark.parametrize("output", ["out.csv", "out.tsv"])
def test_labels_that_predict_escaped_are_the_models_classes(run, pets, write_csv, output):
    names = {"cat": "@home", "dog": "=x", "owl": "'tis"}
    write_csv("signs.csv", pets[0], map(names.get, pets[1]))
    assert run("train signs.csv -o model -s tf*idf").status == 0
    assert run(f"predict model signs.csv --keep text -o {output}").status == 0
    assert "'@home" in Path(output).read_text(encoding="utf-8")
    for file in output, "signs.csv":
        outcome = run(f"evaluate model {file} --json")
        assert outcome.json["accuracy"] == 1
        assert "never learnt" not in outcome.err
