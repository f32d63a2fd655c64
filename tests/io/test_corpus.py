import gzip
import io
import os
import queue
import subprocess
import sys
import threading

import pytest
from corpus_files import LABELS, RECORDS, TEXTS, in_every_format, json_lines, parquet, write

from termweight.io.corpus import open_corpus, read_corpus
from termweight.io.readers.source import MAX_RECORD_CHARACTERS
from termweight.statistics.labels import as_labels

FILES = in_every_format()


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_every_format_from_a_file_and_from_standard_input(tmp_path, stdin, name, suffix):
    content = gzip.compress(FILES[name]) if suffix else FILES[name]
    path = write(tmp_path, content, name + suffix)
    for where in (path, "-"):
        stdin(content)
        corpus = open_corpus(where)
        assert list(corpus) == list(corpus) == RECORDS
        stdin(content)
        assert read_corpus(where, labelled=False) == (TEXTS, None)
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    ("start", "line"),
    [
        ("", "{}\n"),
        ("", '{{"text": "{}"}}\n'),
        ("", "__label__a {}\n"),
        ("", "ham\t{}\n"),
        ("text,label\n", '"{}",a\n'),
    ],
)
def test_a_record_is_given_before_the_next_arrives(monkeypatch, start, line):
    reading, writing = os.pipe()
    given = queue.Queue()

    def read():
        for record in open_corpus("-", labelled=False):
            given.put(record)

    with open(reading) as pipe, open(writing, "wb", buffering=0) as feed:
        monkeypatch.setattr(sys, "stdin", pipe)
        reader = threading.Thread(target=read)
        reader.start()
        feed.write(start.encode())
        for text in ["Well, it costs 1,000 dollars", "a second one"]:
            feed.write(line.format(text).encode())
            assert given.get(timeout=20) == (text, None)
        feed.close()
        reader.join()


def test_a_live_pipe_cannot_be_read_twice(stdin):
    stdin(b"one\ntwo\n")
    corpus = open_corpus("-", labelled=False)
    assert corpus.read() == (["one", "two"], None)
    with pytest.raises(ValueError, match="only once"):
        corpus.read()


@pytest.mark.parametrize(
    "texts",
    [
        [],
        TEXTS,
        ["Hello, you", "Bye, now"],
        ["", "question", "", '"unclosed', "a\u2028b"],
        ["{not json}", "[red] text"],
        ["It costs 1,000 dollars", "We sold 2,500 of them"],
    ],
)
def test_plain_lines_give_one_record_each(tmp_path, stdin, texts):
    content = "".join(text + "\r\n" for text in texts).encode()
    stdin(content)
    for where in ("-", write(tmp_path, content, "new.txt")):
        assert read_corpus(where, labelled=False) == (texts, None)


def test_format_overrules_the_name_and_content(tmp_path):
    path = write(tmp_path, "text,label\na,b\n")
    assert read_corpus(path, format="lines", labelled=False) == (["text,label", "a,b"], None)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "__label__0 __label__1 one\n\ntwo __label__1 __label__0\nthree\n"),
        (
            "a.jsonl",
            json_lines(
                {"text": text, "tags": tags}
                for text, tags in [("one", [0, 1]), ("two", ["1", "0"]), ("three", [])]
            ),
        ),
        ("a.parquet", parquet(text=["one", "two", "three"], labels=[[0, 1], [1, 0], []])),
    ],
    ids=["fasttext", "jsonl", "parquet"],
)
def test_several_labels(tmp_path, name, content):
    texts, labels = read_corpus(write(tmp_path, content, name))
    assert (texts, labels) == (["one", "two", "three"], [{"0", "1"}, {"0", "1"}, set()])
    assert as_labels(labels).form == "collections"


@pytest.mark.parametrize(
    ("single", "several"),
    [
        ("__label__a one\n", "__label__a __label__b two\n"),
        ('{"text": "one", "labels": ["a"]}\n', '{"text": "two", "labels": ["a", "b"]}\n'),
    ],
)
def test_the_whole_file_decides_the_form_of_the_labels(tmp_path, single, several):
    assert read_corpus(write(tmp_path, single * 1500, "a"))[1] == ["a"] * 1500
    corpus = open_corpus(write(tmp_path, single * 1500 + several, "a"))
    assert corpus.multilabel
    assert corpus.read()[1] == [{"a"}] * 1500 + [{"a", "b"}]


def test_typed_labels_are_spelled_as_in_a_table(tmp_path):
    content = json_lines({"text": "a\u2028b", "label": each} for each in [1, 2.0, True, "01"])
    assert read_corpus(write(tmp_path, content, "a.jsonl")) == (
        ["a\u2028b"] * 4,
        ["1", "2", "true", "01"],
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": null, "label": "a"}', "text in column 1 'text' is missing"),
        ('{"text": NaN, "label": "a"}', "text in column 1 'text' is missing"),
        ('{"label": "a"}', "text in column 1 'text' is missing"),
        ('{"text": 5, "label": "a"}', "must be a string, not 5"),
        ('{"text": "b"}', "label is missing"),
        ('{"text": "b", "label": NaN}', "label is missing"),
        ('{"text": "b", "label": ["a", null]}', "label is missing"),
        ('{"text": "b", "label": 0.5}', "whole number"),
        ('{"text": "b", ', "not valid JSON"),
        pytest.param("[" * 100_000, "too deeply nested", id="nested"),
        ('["b", "a"]', "not a JSON object"),
    ],
)
def test_a_bad_json_record_is_named(tmp_path, line, message):
    path = write(tmp_path, '{"text": "a", "label": "a"}\n\n' + line, "a.jsonl")
    with pytest.raises(ValueError, match=f"a.jsonl, line 3: .*{message}"):
        read_corpus(path)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "holds no documents"),
        ("a.csv", "text,label\n", {}, "holds no documents"),
        ("a.txt", "just some words\n", {}, "found no labels"),
        ("a.txt", "__label__a one\ntwo\n", {}, "line 2: a label is missing"),
        ("a.txt", "__label__a one\n", {"text": 2}, "has no columns"),
        ("a.jsonl", '{"text": "a", "labels": [0, 1, 0]}', {}, "look like indicators"),
        ("a.parquet", parquet(text=["a", None], label=[1, 2]), {}, "row 2: the text .* missing"),
        ("a.parquet", FILES["a.parquet"][:-9], {}, "not a readable Parquet file"),
        ("a.csv.gz", gzip.compress(FILES["a.csv"])[:-9], {}, "damaged or cut short"),
        ("a.xlsx", b"PK", {}, "save it as CSV"),
        ("a.csv", "a,b\n", {"encoding": "utf-9"}, "Unknown text encoding"),
        ("a.csv", "a,b\n", {"format": "xml"}, "Unknown format"),
        ("a.csv", "a,b\n", {"format": "folder"}, "not a folder"),
        ("a.csv", "a,b\n", {"labelled": "no"}, "labelled must be"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_refusals(tmp_path, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        read_corpus(write(tmp_path, content, name), **options)


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 3002), ("utf-16", 1), ("utf-16-le", 1)])
def test_an_encoding_is_named_and_never_guessed(tmp_path, encoding, line):
    path = write(tmp_path, ("text,label\n" + "a b,c\n" * 3000 + "café,d\n").encode(encoding))
    with pytest.raises(ValueError, match=f"line {line}: this is not UTF-8 text.*--encoding"):
        read_corpus(path)
    assert read_corpus(path, encoding=encoding)[0][-1] == "café"


@pytest.mark.parametrize(
    "start", [b"", b'"' + b"x" * (MAX_RECORD_CHARACTERS // 2) + b"\n"], ids=len
)
def test_a_record_past_the_limit_is_refused(tmp_path, start):
    content = b"text,label\n" + start + b"x" * (MAX_RECORD_CHARACTERS + 10 - len(start))
    with pytest.raises(ValueError, match=r"line 2: .*at most 20,000,000 characters"):
        open_corpus(write(tmp_path, content))


def test_parquet_without_pyarrow_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match="parquet extra"):
        open_corpus(write(tmp_path, FILES["a.parquet"], "a.parquet"))


def test_a_folder_per_class(tmp_path):
    for k, (text, label) in enumerate(RECORDS):
        (tmp_path / label).mkdir(exist_ok=True)
        write(tmp_path / label, text, f"{k}.txt")
    write(tmp_path, "About these files", "README")
    write(tmp_path / "pos", b"\0\xff", ".DS_Store")
    corpus = open_corpus(tmp_path)
    assert list(corpus) == [RECORDS[k] for k in (1, 3, 0, 2)]
    assert [file.stem for file in corpus.files] == list("1302")
    assert "'README'" in corpus.description
    assert read_corpus(tmp_path / "pos", labelled="optional") == (TEXTS[::2], None)
    with pytest.raises(ValueError, match="found no labels"):
        open_corpus(tmp_path / "pos")
    write(tmp_path / "pos", b"fine\ncaf\xe9", "9.txt")
    with pytest.raises(ValueError, match=r"9\.txt, line 2: .*--encoding"):
        read_corpus(tmp_path)


def test_train_and_test_folders_are_not_classes(tmp_path):
    (tmp_path / "train" / "pos").mkdir(parents=True)
    with pytest.raises(ValueError, match="'train' holds the folder 'pos'"):
        open_corpus(tmp_path)


def test_batches_hold_every_record_in_order(tmp_path):
    corpus = open_corpus(write(tmp_path, FILES["a.csv"]))
    assert list(corpus.batches(100)) == [(TEXTS[:2], LABELS[:2]), (TEXTS[2:], LABELS[2:])]


def test_importing_loads_neither_scikit_learn_nor_numba():
    code = "import sys, termweight.io.corpus, termweight.io.matrices; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "termweight.io.matrices" in loaded
    assert not {"sklearn", "numba", "pyarrow"} & set(loaded)


@pytest.mark.parametrize(("name", "key"), [("trec", "label"), ("reuters90", "labels")])
def test_published_corpora(corpora_folder, corpus, name, key):
    expected = [(r["text"], r[key] if key == "label" else set(r[key])) for r in corpus(name)]
    assert list(open_corpus(corpora_folder / f"{name}.jsonl.gz")) == expected


@pytest.mark.parametrize("other", ["Café", "cafe\u0301", "café.", "ｃａｆé"])
@pytest.mark.parametrize(
    "layout", ["text,label\none,café\ntwo,{}\n", "__label__café a\n__label__{} b\n"]
)
def test_labels_that_are_one_word_in_two_spellings_are_named(tmp_path, layout, other):
    path = tmp_path / ("data.csv" if "," in layout else "data.txt")
    path.write_text(layout.format(other), "utf-8")
    with pytest.warns(UserWarning, match="separate classes"):
        read_corpus(path)
