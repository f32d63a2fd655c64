"""Files as people publish them: several labels, several texts, JSON arrays, workbooks, folders."""

import json
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from corpus_files import LABELS, RECORDS, TEXTS, json_lines, parquet, table, workbook, write

from termweight.io.corpus import open_corpus, read_corpus

TAGS = [["a"], ["a", "b"], ["b"], ["b", "c"]]
SETS = list(map(set, TAGS))


@pytest.fixture
def labelled(tmp_path):
    """A CSV file with these label cells."""
    return lambda cells: write(
        tmp_path, table([("text", "label"), *((f"text {k}", y) for k, y in enumerate(cells))])
    )


@pytest.mark.parametrize(
    "spell",
    [
        repr,
        json.dumps,
        lambda tags: str(np.array(tags)),
        lambda tags: repr(tuple(tags)),
        lambda tags: repr(set(tags)),
        lambda tags: repr(frozenset(tags)),
        lambda tags: repr(list(np.array(tags))),
        lambda tags: f"c({json.dumps(tags)[1:-1]})" if len(tags) > 1 else tags[0],
        lambda tags: json.dumps({name: name in tags for name in "abc"}),
    ],
)
def test_a_cell_that_is_a_list(labelled, spell):
    assert read_corpus(labelled(map(spell, TAGS)))[1] == SETS
    assert read_corpus(labelled(map(spell, [["a"], ["b"]])))[1] == ["a", "b"]


def test_an_object_is_shown(labelled, tmp_path):
    with pytest.raises(ValueError, match=r"line 3: .*the object \{'choices': \['a', 'b'\]\}"):
        read_corpus(labelled(["a", '{"choices": ["a", "b"]}']))
    content = json_lines([{"text": "one", "subjects": [{"uri": "a"}]}])
    with pytest.raises(ValueError, match=r"the object \{'uri': 'a'\}"):
        read_corpus(write(tmp_path, content, "a.jsonl"))


@pytest.mark.parametrize("separator", [",", ", ", ";", "|", " | ", "#", " ", "/", ":", " & ", "\n"])
def test_joined_labels_ask_for_their_separator(labelled, separator):
    cells = [separator.join(tags) for tags in TAGS]
    mark = separator.strip(" ") or " "
    with pytest.raises(ValueError, match="looks like several") as raised:
        read_corpus(labelled(cells))
    assert f"--label-separator {mark!r}" in str(raised.value)
    assert read_corpus(labelled([*cells, ""]), label_separator=mark)[1] == [*SETS, set()]
    assert read_corpus(labelled(cells), label_separator="")[1] == cells


@pytest.mark.parametrize("form", ["[{}]", "{{{}}}"])
def test_a_list_without_quotes_asks_for_its_separator(labelled, form):
    path = labelled(form.format(", ".join(tags)) for tags in TAGS)
    with pytest.raises(ValueError, match="--label-separator ','"):
        read_corpus(path)
    assert read_corpus(path, label_separator=",")[1] == SETS


def test_json_by_columns_or_of_texts_alone(tmp_path):
    rows = ["7", "3", "9", "0"]
    frame = {
        "text": dict(zip(rows, TEXTS, strict=True)),
        "label": dict(zip(rows, LABELS, strict=True)),
    }
    assert read_corpus(write(tmp_path, json.dumps(frame), "a.json")) == (TEXTS, LABELS)
    assert read_corpus(write(tmp_path, json.dumps(TEXTS), "b.json"), labelled=False)[0] == TEXTS


def test_a_rejected_choice_is_an_error_unless_the_answer_is_the_label(tmp_path):
    records = [{"text": "a b", "accept": ["x"], "answer": each} for each in ("accept", "reject")]
    path = write(tmp_path, json_lines(records), "a.jsonl")
    with pytest.raises(ValueError, match="line 2: its answer is 'reject'"):
        read_corpus(path, label="accept")
    assert read_corpus(path, label="answer")[1] == ["accept", "reject"]


def test_classes_may_be_called_training_and_testing(tmp_path):
    for name in (names := ["design", "testing", "training"]):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.txt").write_text(name)
    assert read_corpus(tmp_path) == (names, names)
    (tmp_path / "training").rename(tmp_path / "train")
    with pytest.raises(ValueError, match="a training and a test set"):
        read_corpus(tmp_path)


def test_the_wrong_separator_is_noticed(labelled):
    with pytest.raises(ValueError, match="--label-separator ';'"):
        read_corpus(labelled(map(";".join, TAGS)), label_separator=",")
    cells = ["a", "b", "a, b|b"]
    assert read_corpus(labelled(cells), label_separator="|")[1][2] == {"a, b", "b"}


def test_an_empty_cell_among_joined_labels_names_the_flag(labelled):
    with pytest.raises(ValueError, match=r"line 3: .*empty.*--label-separator"):
        read_corpus(labelled(["a|b", "", "a"]))


@pytest.mark.parametrize(("name", "content"), [("a.json", "[]"), ("a.jsonl", ""), ("a.csv", "\n")])
def test_a_file_without_records(tmp_path, name, content):
    path = write(tmp_path, content, name)
    assert read_corpus(path, labelled=False) == ([], None)
    with pytest.raises(ValueError, match="holds no documents"):
        open_corpus(path)


@pytest.mark.parametrize("header", ["0,1,,", ",0,1,"])
def test_pandas_numbers_are_a_header_beside_empty_cells(tmp_path, header):
    rows = (
        (k, *each, "") if header[0] == "," else (*each, "", "") for k, each in enumerate(RECORDS)
    )
    assert list(open_corpus(write(tmp_path, f"{header}\n{table(rows)}"))) == RECORDS


@pytest.mark.parametrize("cells", [["0", "1", "0,3", "1,3"], ["a", "b"] * 900 + ["a|b"]], ids=len)
def test_joined_labels_are_found_when_rare(labelled, cells):
    with pytest.raises(ValueError, match="looks like several"):
        read_corpus(labelled(cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["Smith, John", "Smith, Jane", "Doe, John"],
        ["A/B test", "A", "test"],
        ["good", "very good", "bad", "very bad"],
        ["C", "C#", "C++", "F#"],
        ["Loan", "Loan, lease, or card", "Credit", "Credit, repair, or other"],
        ["comp", "comp/graphics", "rec", "rec/graphics"],
        ["[red]", "(0, 5]", "{x}", "(1)"],
        ["c(x)", "np.sum(a)", "[a] or [b]"],
        ["0.0", "1.0"],
        ["1.1", "1.2", "other"],
    ],
)
def test_names_of_classes_need_no_flag(labelled, cells):
    assert read_corpus(labelled(cells))[1] == cells


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["0.0", "0.25", "1.0"], "fractions such as 0.25"),
        (["0", "0,333", "1"], "fractions such as 0,333"),
        (["1e-05", "1"], "fractions such as 1e-05"),
        (["1", "1.0", "0"], "1 and 1.0 are one number"),
        (["2.0", "2.00", "other"], "2.0 and 2.00 are one number"),
    ],
)
def test_numbers_that_are_not_classes(labelled, cells, message):
    with pytest.raises(ValueError, match=message):
        read_corpus(labelled(cells))
    assert read_corpus(labelled(cells), label_separator="")[1] == cells


@pytest.mark.parametrize("between", [", ", ","])
def test_commas_between_fasttext_labels(tmp_path, between):
    lines = (between.join(f"__label__{y}" for y in tags) + " words\n" for tags in TAGS[::-1])
    path = write(tmp_path, "".join(lines), "a.txt")
    with pytest.raises(ValueError, match="--label-separator ','"):
        read_corpus(path)
    assert read_corpus(path, label_separator=",") == (["words"] * 4, SETS[::-1])


def test_lines_and_labels_end_as_in_fasttext(tmp_path):
    path = write(tmp_path, "__label__New\xa0York one\rtwo\r\n__label__b three\n", "a.txt")
    assert list(open_corpus(path)) == [("one\rtwo", "New\xa0York"), ("three", "b")]
    assert len(read_corpus(path, labelled=False, format="lines")[0]) == 2
    path = write(tmp_path, "__label__a one\r__label__b two\r", "a.txt")
    assert list(open_corpus(path)) == [("one", "a"), ("two", "b")]


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (0.0, 1.0), ("FALSE", "TRUE"), ("", 1)])
def test_columns_of_0_and_1(tmp_path, no, yes):
    def path(tags):
        rows = (
            [t, *(yes if y in ys else no for y in "abc")] for t, ys in zip(TEXTS, tags, strict=True)
        )
        return write(tmp_path, table([("text", *"abc"), *rows]))

    assert read_corpus(path(TAGS), label=list("abc")) == (TEXTS, SETS)
    assert read_corpus(path("abca"), label=list("abc"))[1] == list("abca")
    with pytest.raises(ValueError, match=r"repeat --label for each of several 0/1"):
        open_corpus(path(TAGS))


def test_other_values_in_columns_of_0_and_1(tmp_path):
    path = write(tmp_path, "text,a,b\none,1,0\ntwo,-1,1\n")
    with pytest.raises(ValueError, match="line 3: 'a' must be 0 or 1"):
        read_corpus(path, label=["a", "b"])


def test_a_mapping_from_class_to_0_or_1(tmp_path):
    cats = [{name: float(name in tags) for name in "abc"} for tags in TAGS]
    objects = ({"text": t, "cats": y, "source": "web"} for t, y in zip(TEXTS, cats, strict=True))
    assert read_corpus(write(tmp_path, json_lines(objects), "a.jsonl"))[1] == SETS
    assert read_corpus(write(tmp_path, parquet(text=TEXTS, cats=cats), "a.parquet"))[1] == SETS


def test_several_text_columns_and_extra_ones(tmp_path):
    content = json_lines(
        [
            {"id": 7, "title": "Hi", "text": "one", "fold": "x", "mood": "a"},
            {"title": None, "text": "two", "fold": "x", "mood": "a"},
        ]
    )
    path = write(tmp_path, content, "a.jsonl")
    assert open_corpus(path, text=["title", 3], extra=["ID", "fold"]).read_columns() == (
        ["Hi\none", "\ntwo"],
        ["a", "a"],
        {"title": ["Hi", ""], "text": ["one", "two"]},
        {"ID": [7, None], "fold": ["x", "x"]},
    )
    assert open_corpus(path, labelled=False, default_text="fold").read()[0] == ["x", "x"]
    assert open_corpus(path, labelled=False, default_text="absent").read()[0] == ["one", "two"]


def test_a_column_named_after_one_of_its_classes(tmp_path):
    rows = zip(TEXTS, ["spam", "none"] * 2, strict=True)
    path = write(tmp_path, table([("comments", "spam"), *rows], delimiter="\t"), "a.tsv")
    assert read_corpus(path, labelled=False)[0] == read_corpus(path, label="spam")[0] == TEXTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,label\none,a\n,\ntwo,b\n"),
        ("a.csv", "text,label\r\r\none,a\r\r\n,\r\r\ntwo,b\r\r\n"),
        ("a.csv", "text\none\n\ntwo\n\n"),
        ("a.txt", "__label__a one\n\ntwo\n"),
        ("a.xlsx", workbook(s=[["text", "id"], ["one", 1], [], ["two", 3]])),
        ("a.xlsx", workbook(s=[["text"], ["one"], [], ["two"]])),
    ],
    ids=range(6),
)
def test_an_empty_row_can_be_kept(tmp_path, name, content):
    path = write(tmp_path, content, name)
    assert read_corpus(path, labelled=False, keep_empty_rows=True)[0] == ["one", "", "two"]


@pytest.mark.parametrize(
    "content", ["text,label\none,a\n,\ntwo,b\n,\n", "__label__a one\n\n__label__b two\n"]
)
def test_an_empty_row_is_skipped_with_or_without_labels(tmp_path, content):
    path = write(tmp_path, content, "a")
    assert read_corpus(path)[0] == read_corpus(path, labelled=False)[0] == ["one", "two"]


def test_a_sheet_of_texts_alone_is_not_passed_over(tmp_path):
    path = write(tmp_path, workbook(old=RECORDS, new=list(zip(TEXTS))), "a.xlsx")
    assert list(open_corpus(path)) == RECORDS
    with pytest.raises(ValueError, match="--sheet: 'old', 'new'"):
        open_corpus(path, labelled=False)


def test_sheets_and_arrays_are_chosen_by_name_or_number(tmp_path):
    objects = [{"text": text, "label": label} for text, label in RECORDS]
    rows = [("text", "label"), *RECORDS]
    for name, content in [
        ("a.xlsx", workbook(train=rows[:3], test=rows)),
        ("a.json", json.dumps({"train": objects[:2], "test": objects})),
    ]:
        path = write(tmp_path, content, name)
        for sheet in (None, "absent"):
            with pytest.raises(ValueError, match="--sheet: 'train', 'test'"):
                open_corpus(path, sheet=sheet)
        assert list(open_corpus(path, sheet="test")) == list(open_corpus(path, sheet=2)) == RECORDS
    with pytest.raises(ValueError, match="Leave out --sheet"):
        open_corpus(write(tmp_path, table(rows)), sheet=1)


@pytest.mark.parametrize("header", [[], [["text", "label"]]])
def test_a_json_array_of_rows(tmp_path, header):
    content = json.dumps({"train": header + RECORDS})
    assert list(open_corpus(write(tmp_path, content, "a.json"))) == RECORDS


def test_a_workbook_s_cells_are_spelled_as_in_a_table(tmp_path):
    rows = [[], [None, "text", "label"], [None, 2024, 1], [None, "two", True], [None, 0.5, "01"]]
    path = write(tmp_path, workbook(s=rows), "a.xlsx")
    assert list(open_corpus(path)) == [("2024", "1"), ("two", "true"), ("0.5", "01")]


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr("termweight.io.readers.source.MAX_RECORD_CHARACTERS", 50)
    objects = [{"text": text, "label": label} for text, label in RECORDS]
    path = write(tmp_path, json.dumps({"data": objects}), "a.json")
    assert list(open_corpus(path)) == RECORDS
    monkeypatch.setattr("termweight.io.readers.json_records.MAX_JSON_CHARACTERS", 100)
    with pytest.raises(ValueError, match=r"at most 100 characters\. Save it as JSON Lines"):
        open_corpus(path)


def test_a_workbook_without_calamine_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match="excel extra"):
        open_corpus(write(tmp_path, workbook(s=RECORDS), "a.xlsx"))


def test_unused_times_in_parquet_are_not_converted(tmp_path):
    far = pa.array([2**62] * 4, pa.timestamp("us"))
    nanoseconds = pa.array([1, 2, 3, 4], pa.timestamp("ns"))
    content = parquet(seen=nanoseconds, far=far, text=TEXTS, label=LABELS)
    path = write(tmp_path, content, "a.parquet")
    assert list(open_corpus(path)) == RECORDS
    kept = open_corpus(path, extra="seen").read_columns().extra["seen"]
    assert kept[0] == "1970-01-01 00:00:00.000000001"


def test_other_tools_files(tmp_path):
    orange = [("text", "mood"), ("string", "d"), ("meta", "class"), *RECORDS]
    assert list(open_corpus(write(tmp_path, table(orange, delimiter="\t"), "a.tab"))) == RECORDS
    for name, content in [("a.arff", "% films\n@relation a\n"), ("a", "@RELATION a\n")]:
        with pytest.raises(ValueError, match="ARFF is not read"):
            open_corpus(write(tmp_path, content, name), labelled=False)
    answers = ({"text": "a", "label": "b", "answer": each} for each in ("accept", "reject"))
    with pytest.raises(ValueError, match="line 2: its answer is 'reject'"):
        read_corpus(write(tmp_path, json_lines(answers), "a.jsonl"))


def make_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{name}\n\nmore\n")
    return folder


def test_the_subfolders_of_a_class_are_read(tmp_path):
    make_files(tmp_path, "bus/1990/1", "bus/1991/may/2", "train/1990/3", "train/4")
    (tmp_path / "bus/1990/loop").symlink_to(tmp_path)
    assert read_corpus(tmp_path)[1] == ["bus", "bus", "train", "train"]


@pytest.mark.parametrize(
    ("names", "advice"),
    [
        (["test/pos/1", "train/pos/2"], "train"),
        (["news-test/1", "news-train/2"], "news-train"),
        (["1990/pos/1", "1991/pos/2"], "1990"),
        (["corpus/pos/1", "corpus/neg/2"], "corpus"),
    ],
)
def test_folders_that_are_not_classes(tmp_path, names, advice):
    with pytest.raises(ValueError, match=rf"Name .*[/\\]{advice}'\.$"):
        open_corpus(make_files(tmp_path, *names))


def test_a_file_per_class(tmp_path):
    make_files(tmp_path, "a.txt", "b.txt")
    with pytest.raises(ValueError, match="pass --format lines"):
        open_corpus(tmp_path)
    assert read_corpus(tmp_path, format="lines") == (["a.txt", "more", "b.txt", "more"], [*"aabb"])


@pytest.mark.parametrize("labelled", [False, "optional"])
def test_every_file_is_read_where_labels_are_not_needed(tmp_path, labelled):
    (tmp_path / "archive").mkdir()
    for name in "b.txt", "a.txt", "archive/old.txt":
        write(tmp_path, name, name)
    for format in None, "lines":
        texts = read_corpus(tmp_path, labelled=labelled, format=format)[0]
        assert texts == ["a.txt", "b.txt", "archive/old.txt"]


@pytest.mark.parametrize("name", ["docs.trec", "MED.ALL", "cran"])
def test_lines_are_not_assumed_for_any_name(tmp_path, name):
    path = write(tmp_path, ".I 1\n.W\nfetal plasma\n", name)
    with pytest.raises(ValueError, match="--format lines"):
        open_corpus(path, labelled=False)
    assert len(read_corpus(path, labelled=False, format="lines")[0]) == 3


@pytest.mark.parametrize("orient", ["split", "index", "columns", "records", "table"])
@pytest.mark.parametrize("index", [range(4), ["doc1", "doc2", "doc3", "doc4"]])
def test_pandas_json_is_read_by_name(tmp_path, orient, index):
    frame = pd.DataFrame({"shop": ["x"] * 4, "review": TEXTS, "label": list("1234")}, index=index)
    path = write(tmp_path, frame.to_json(orient=orient), "a.json")
    assert read_corpus(path, text="review") == (TEXTS, list("1234"))


def test_a_record_without_its_list_has_no_labels(tmp_path):
    path = write(tmp_path, json_lines([{"text": "one", "tags": ["a"]}, {"text": "two"}]), "a.jsonl")
    assert read_corpus(path)[1] == [{"a"}, set()]


@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_missing_label_in_an_array_of_rows_is_no_class(tmp_path, missing):
    path = write(tmp_path, json.dumps([*RECORDS, ["one more film", missing]]), "a.json")
    with pytest.raises(ValueError, match="row 5: the label in column 2 is empty"):
        read_corpus(path)


def test_lines_of_a_label_and_a_text(tmp_path):
    path = write(tmp_path, "DESC:manner How, and why ?\r\n\n0\tdull  film\n", "a.label")
    texts = ["How, and why ?", "dull  film"]
    assert read_corpus(path, format="label-text") == (texts, ["DESC:manner", "0"])
    assert read_corpus(path, format="label-text", labelled=False) == (texts, None)


@pytest.mark.parametrize("name", ["part-0.parquet", "label=a/part-0.parquet", "label=a/000000_0"])
@pytest.mark.parametrize("labelled", [True, False])
def test_a_folder_of_parquet_files_is_named_as_such(tmp_path, name, labelled):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    write(tmp_path, parquet(text=TEXTS), name)
    with pytest.raises(ValueError, match=r"folder of Parquet files|this is Parquet"):
        read_corpus(tmp_path, labelled=labelled)


def test_times_inside_parquet_values_are_strings(tmp_path):
    kind = pa.struct({"at": pa.list_(pa.timestamp("ns")), "n": pa.decimal128(3, 1)})
    content = parquet(text=["one"], meta=pa.array([{"at": [1], "n": Decimal("1.5")}], kind))
    corpus = open_corpus(write(tmp_path, content, "a.parquet"), labelled=False, extra="meta")
    assert corpus.read_columns().extra["meta"] == [
        {"at": ["1970-01-01 00:00:00.000000001"], "n": 1.5}
    ]
