import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import termweight as tw


def without_times(comparison):
    results = json.loads(json.dumps(comparison["results"]))
    return [{k: v for k, v in each.items() if "seconds" not in k} for each in results]


def test_options_give_the_library_result(run, pets):
    found = run(
        "compare pets.csv --json -s tf*rf -s tf -c knn -c centroid --cv 3 --n-features 3 "
        "--n-features all --baseline binary --metric macro_f1 --confidence 0.9 --seed 4 --min-df 5"
    ).json
    expected = tw.compare(
        *pets,
        ["tf*rf", "tf"],
        ["knn", "centroid"],
        3,
        n_features=[3, None],
        baseline="binary",
        metric="macro_f1",
        confidence=0.9,
        random_state=4,
        vectorizer=tw.TermVectorizer(min_df=5),
    )
    assert without_times(found) == without_times(expected.to_dict())


def test_a_test_set_and_files(run, pets, write_csv):
    write_csv("test.csv", ["it purrs", "it barks", "it hoots"], ["cat", "dog", "dog"])
    status, out, err = run("compare pets.csv --test test.csv -s tf -o a.tex -o a.json --plot a.svg")
    assert status == 0
    assert "66.67" in out
    assert "test.csv: comma-separated" in err
    assert json.loads(Path("a.json").read_text())["split_sizes"] == [[18, 3]]
    assert "\\toprule" in Path("a.tex").read_text()
    assert "<svg" in Path("a.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("other", "names"),
    [("b/more.csv", ["pets", "more"]), ("b/pets.csv", ["pets.csv", "b/pets.csv"])],
)
def test_several_files_are_ranked(run, pets, other, names):
    Path("b").mkdir()
    shutil.copy("pets.csv", other)
    assert list(run(f"compare pets.csv {other} -s tf --json").json["corpora"]) == names


def test_a_narrow_terminal_loses_no_column(run, pets, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    lines = run("compare pets.csv -s tf").out.splitlines()
    assert max(map(len, lines)) <= 50
    headings = [word for line in lines if line.startswith("scheme") for word in line.split()[1:]]
    assert " ".join(headings) == "accuracy 95% CI macro-F1 weighted F1 MCC gain 95% CI p seconds"


def test_an_experiment_gives_the_library_result(run, pets):
    found = run(
        "compare pets.csv --json -s auto -s tf*igm --cv 2 --tune C=0.1,10 --tune lam=3,7 "
        "--inner-cv 2 --train-sizes 6,1.0 --competitor mine=tf*rf "
        "--competitor sk=sklearn.feature_extraction.text:TfidfVectorizer"
    ).json
    expected = tw.compare(
        *pets,
        ["auto", "tf*igm"],
        cv=2,
        tune={"C": [0.1, 10], "lam": [3, 7]},
        inner_cv=2,
        train_sizes=[6, 1.0],
        competitors={"mine": "tf*rf", "sk": TfidfVectorizer()},
    )
    assert without_times(found) == without_times(expected.to_dict())
    assert not any(each.failure for each in expected.results)


def write_parts(pets, parts):
    with open("parts.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "label", "part"), *zip(*pets, parts, strict=True)])


@pytest.mark.parametrize(
    ("parts", "tested"),
    [
        (["Train", "train ", "TEST"], [range(3, 19, 3)]),
        (["train", "dev", "test"], [range(3, 19, 3)]),
        (["train", "valid", "train"], [range(2, 19, 3)]),
        ([10, 2, 2], [[k for k in range(1, 19) if k % 3 != 1], range(1, 19, 3)]),
    ],
)
def test_a_column_gives_the_split(run, pets, parts, tested):
    write_parts(pets, parts * 6)
    status, _, err = run("compare parts.csv -s tf --split part --predictions out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (status, "Left out: 6 rows" in err) == (0, "dev" in parts)
    expected = [(split, record) for split, own in enumerate(tested, 1) for record in own]
    assert [(int(row["split"]), int(row["record"])) for row in rows] == expected
    assert [row["label"] for row in rows] == [pets[1][record - 1] for _, record in expected]
    assert {row["tf with svm"] for row in rows} <= set(pets[1])


def test_a_column_gives_the_groups(run, pets):
    groups = [f"author {row % 4}" for row in range(18)]
    write_parts(pets, groups)
    found = run("compare parts.csv -s tf --cv 3 --group part --json").json
    expected = tw.compare(*pets, "tf", cv=3, groups=groups)
    assert without_times(found) == without_times(expected.to_dict())


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (["train", "", "test"], "empty in record 2"),
        (["train", "a", "b"], "test on 'test'"),
        (["True", "False", "False"], "Name it is_test"),
    ],
)
def test_an_unclear_split_is_refused(run, pets, parts, message):
    write_parts(pets, parts * 6)
    assert message in run("compare parts.csv --split part").err


def test_a_papers_table_and_figure(run, pets):
    shutil.copy("pets.csv", "more.csv")
    status, out, _ = run(
        "compare pets.csv more.csv -s tf -s binary -c centroid --cv 2 --n-features 3,all "
        "--columns n_features -o a.tex --caption Pets --table-label tab:pets --post-hoc wilcoxon "
        "--plot a.svg --plot-kind critical_difference"
    )
    assert (status, out.splitlines()[2].split()) == (0, ["scheme", "corpus", "3", "all"])
    assert all(each in Path("a.tex").read_text() for each in ("caption{Pets.", "label{tab:pets}"))
    assert "Wilcoxon-Holm" in Path("a.svg").read_text("utf-8")


def test_mcc_a_formula_and_no_spread(run, pets):
    line = r"compare pets.csv -s tf --metric mcc --competitor \(p=2\)=tf*idf^2 --columns classifier"
    assert "MCC in percent" in run(f"{line} -o a.tex").out
    assert all(each in Path("a.tex").read_text() for each in ("\n\\(p=2\\) &", r"$\pm$"))
    assert "±" not in run(f"{line} -o a.tex --no-spread").out
    assert r"\pm" not in Path("a.tex").read_text()


def test_a_wrong_plot_loses_no_result(run, pets):
    status, out, err = run("compare pets.csv -s tf --plot a.png --plot-x k -o a.csv")
    assert (status, "tf*idf" in out, Path("a.csv").exists()) == (1, True, True)
    assert "needs rows that differ" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("./pets.csv", "given twice"),
        ("b.csv --test c.csv", "--test once for each FILE"),
        ("--test c.csv --cv 3", "--test or --cv"),
        ("--split label --cv 3", "--split or --cv"),
        ("--tune C", "such as C=0.1,1,10"),
        ("--competitor x=nowhere:y", "Cannot import nowhere:y"),
        ("--caption Pets", "FILE.tex"),
        ("--plot a.png --plot-kind critical_difference", "With one file"),
        ("--post-hoc wilcoxon", "several files"),
        ("--predictions pets.csv", "it is an input"),
        ("--n-features many", "a whole number or 'all'"),
        ("-c forest", "svm, logistic, knn, centroid, naive_bayes, lsi"),
    ],
)
def test_mistakes(run, pets, arguments, message):
    status, _, err = run(f"compare pets.csv {arguments}")
    assert status == 1
    assert message in err


def test_the_manuals_experiments_run(run, pets):
    for name in ("reviews.csv", "later.csv"):
        shutil.copy("pets.csv", name)
    page = (Path(__file__).parents[2] / "docs/experiments.md").read_text("utf-8")
    for line in re.findall(r"^termweight (.*)", page, re.MULTILINE):
        status, _, err = run("", *shlex.split(line))
        assert status == 0, err
    assert all(map(Path.exists, map(Path, ["features.pdf", "predictions.csv", "ranks.pdf"])))


@pytest.mark.parametrize(
    ("name", "cells"), [("is_valid", ["True", "False", "False"]), ("in_training", "011")]
)
def test_a_true_or_false_column_gives_one_split(run, pets, name, cells):
    rows = zip(*pets, (cells[row // 6] for row in range(18)), strict=True)
    Path("a.csv").write_text("\n".join(map(",".join, [("text", "label", name), *rows])), "utf-8")
    assert run(f"compare a.csv -s tf --split {name} --json").json["split_sizes"] == [[12, 6]]


def test_a_test_set_is_read_from_the_training_columns(run, pets):
    rows = list(map(",".join, zip(*pets, strict=True)))
    Path("a.csv").write_text("\n".join(["body,label", *rows]), "utf-8")
    Path("b.csv").write_text("\n".join(["text,body,label", *(f"x y z,{r}" for r in rows)]), "utf-8")
    assert run("compare a.csv --test b.csv -s tf --json").json["results"][0]["accuracy"] == 1


def test_a_test_set_that_repeats_itself_is_noted(run, write_csv):
    write_csv("a.csv", ["cat purrs", "dog barks"], ["cat", "dog"])
    write_csv("b.csv", ["a cat", "a dog"] * 5, ["cat", "dog"] * 5)
    assert "8 of 10 tested documents repeat" in run("compare a.csv --test b.csv -s tf").out
    assert "repeat" not in run("compare b.csv --test a.csv -s tf").out
