import gzip
import io
import json
import random
import sys
import zipfile

import pytest
from corpus_files import in_every_format, json_lines, parquet, table, write
from hypothesis import given, settings
from hypothesis import strategies as st

from termweight.io.corpus import FORMATS, open_corpus, read_corpus

awkward = st.text(
    st.sampled_from("ab ,;\t|\"'\\\n\r\u2028\x85é猫#=") | st.characters(codec="utf-8")
)
labels = st.sampled_from(["a", "NA", "01", "1", "=1+1", 'x "y", z', "猫"])
records = st.lists(st.tuples(awkward.filter(bool), labels), min_size=1, max_size=8)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("corpora")


@settings(max_examples=80)
@given(records, st.sampled_from([",", ";", "\t", "jsonl", "json", "parquet"]))
def test_what_is_written_is_read(folder, records, form):
    texts, labels = map(list, zip(*records, strict=True))
    if form == "parquet":
        content = parquet(label=labels, text=texts)
    elif form == "json":
        content = json.dumps([{"text": text, "label": label} for text, label in records])
    elif form == "jsonl":
        content = json_lines({"text": text, "label": label} for text, label in records)
    else:
        content = table([("text", "label"), *records], delimiter=form)
    assert read_corpus(write(folder, content, "corpus")) == (texts, labels)


@given(
    st.lists(
        st.tuples(
            st.text('ab ,"é\u2028').map(str.strip),
            st.frozensets(st.sampled_from("xyz"), min_size=1),
        ),
        min_size=1,
    )
)
def test_fasttext_lines_are_read_back(folder, records):
    lines = ("".join(f"__label__{y} " for y in sorted(ys)) + text + "\n" for text, ys in records)
    texts, labels = read_corpus(write(folder, "".join(lines), "corpus"))
    assert list(zip(texts, map(frozenset, labels), strict=True)) == records


@settings(max_examples=60)
@given(st.lists(st.lists(labels, unique=True), min_size=1), st.sampled_from([repr, json.dumps]))
def test_lists_of_labels_are_read_back(folder, lists, spell):
    lists = [["a", "NA"], *lists]
    content = table([("text", "label"), *(("words", spell(each)) for each in lists)])
    assert read_corpus(write(folder, content))[1] == list(map(set, lists))


def damage(content, generator):
    pieces = [b'"', b",", b"\t", b";", b"\n", b"\r", b"\0", b"\xff", b"[", b"{", b"null", b" ", b""]
    pieces += [b"]", b"}", b"|", b"'", b"1.0", b"[]", b"{}", b"\n\n", b",,"]
    for _ in range(generator.randint(1, 5)):
        start = generator.randrange(len(content) + 1)
        end = start + generator.choice([0, 0, 1, 5, 30, len(content)])
        content = content[:start] + generator.choice(pieces) + content[end:]
    return content


def test_a_damaged_file_gives_a_corpus_or_an_error_that_names_it(folder, monkeypatch):
    generator = random.Random(0)
    files = list(in_every_format().items())
    files += [(name + ".gz", gzip.compress(content, mtime=0)) for name, content in files[:1]]
    files += [
        ("lists.csv", table([("text", "label"), ("a b", ["x", "y"]), ("c d", {"x": 1})]).encode()),
        ("flags.csv", b"text,label,b\none two,1,0\nthree,1,1\n,,\n"),
        ("cats.jsonl", json_lines([{"text": "a", "label": {"x": 1, "y": 0}}] * 2).encode()),
    ]
    choices = [{}, {}, {"text": 1}, {"label": "label"}, {"header": True}, {"header": False}]
    choices += [
        {"text": [1, 2]},
        {"label": [2, 3]},
        {"extra": 2},
        {"sheet": 1},
        {"default_text": 2},
    ]
    choices += [{"label_separator": each} for each in ("", ",", " ")]
    choices += [{"format": each} for each in FORMATS]
    errors, n_runs = [], 1000
    for _ in range(n_runs):
        name, content = generator.choice(files)
        content = damage(content, generator)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        path = generator.choice(["-", write(folder, content, name)])
        options = generator.choice(choices)
        labelled = generator.choice([True, False, "optional"])
        try:
            texts, labels, named, extra = open_corpus(
                path, labelled=labelled, **options
            ).read_columns()
        except ValueError as error:
            errors.append((str(error), "standard input" if path == "-" else str(path), content))
        else:
            assert all(isinstance(text, str) for text in texts)
            assert labels is None or len(labels) == len(texts)
            assert all(len(each) == len(texts) for each in (named | extra).values())
    assert [each for each in errors if not each[0].startswith(each[1])] == []
    assert 0 < len(errors) < n_runs


def test_a_workbook_with_a_damaged_part_gives_a_corpus_or_an_error(folder):
    generator, n_errors = random.Random(0), 0
    whole = zipfile.ZipFile(io.BytesIO(in_every_format()["a.xlsx"]))
    names = [name for name in whole.namelist() if "sheet" in name or "workbook" in name]
    for _ in range(150):
        damaged = generator.choice(names)
        with zipfile.ZipFile(folder / "a.xlsx", "w") as book:
            for name in whole.namelist():
                part = whole.read(name)
                book.writestr(name, damage(part, generator) if name == damaged else part)
        try:
            texts, labels = read_corpus(folder / "a.xlsx")
        except ValueError as error:
            n_errors += 1
            named = str(error).startswith(str(folder / "a.xlsx"))
            assert named
        else:
            assert len(texts) == len(labels) <= 5
    assert 0 < n_errors < 150
