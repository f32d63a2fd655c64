import pytest
from corpus_files import LABELS, RECORDS, TEXTS, table, write

from termweight.io.corpus import open_corpus, read_corpus

HEADERS = [None, ("text", "label"), ("Text", "LABEL"), ("v1", "v2"), ("0", "1"), ("review", "mood")]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a"])
@pytest.mark.parametrize("order", [1, -1])
def test_delimiter_header_and_order_do_not_matter(tmp_path, delimiter, header, name, order):
    rows = [record[::order] for record in RECORDS]
    if header:
        rows.insert(0, header if header[0] == "0" else header[::order])
    path = write(tmp_path, "\ufeff" + table(rows, delimiter=delimiter), name)
    assert read_corpus(path) == (TEXTS, LABELS)
    assert read_corpus(path, labelled=False) == (TEXTS, None)


CLEAN = table([("text", "label"), *RECORDS])
BODY = table(RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\r\n", "\n"),
        CLEAN.replace("\r\n", "\r"),
        CLEAN.rstrip(),
        "\n" + CLEAN.replace("\r\n", "\n\n,\n \n"),
        "My reviews\n\n" + CLEAN,
        "My reviews,\n,\nv1,v2\n" + BODY,
        "Reviews, March\nSource,web\n" + CLEAN,
        "sep=,\n" + CLEAN,
        "Source,web\n\nv1,v2\n" + BODY,
        "v1,v2\n\n" + BODY,
        "Who,What,\nid,review,stars\n" + table((k, *each) for k, each in enumerate(RECORDS)),
        CLEAN.replace("\r\n", ",,\n"),
        "text,label,\n" + BODY,
        "text,label\n" + BODY.replace("\r\n", ",\n"),
        CLEAN.replace("pos\r", " pos \r"),
        table([("text", "label"), *RECORDS[:2], ("\ufefftext", "label"), *RECORDS[2:]]),
        table([("", "text", "label"), *((k, *each) for k, each in enumerate(RECORDS))]),
        table((k, *each) for k, each in enumerate(RECORDS)),
        table([("user_id", "body", "split", "mood"), *((7, t, "train", y) for t, y in RECORDS)]),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read_corpus(write(tmp_path, content)) == (TEXTS, LABELS)


def test_cells_are_strings_and_are_read_whole(tmp_path):
    records = [("null", "NA"), ("x" * 140_000, "01"), ("", "1"), ("two\r\nlines\n", "1")]
    for delimiter in ",\t":
        path = write(tmp_path, table([("text", "label"), *records], delimiter=delimiter))
        assert list(open_corpus(path)) == records


@pytest.mark.parametrize("n_before", [1, 1500])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("one, two,pos", "has 3 fields, not 2"),
        ("one, two,", "has 3 fields, not 2"),
        ("no label", "has 1 field, not 2"),
        ('"never closed,pos', "a quote is not closed"),
        ('"closed" early,pos', "a quote is not closed"),
        ("no label,", "the label in column 2 'label' is empty"),
    ],
)
def test_a_bad_row_is_named(tmp_path, n_before, row, message):
    content = "text,label\n" + '"a good\nfilm",pos\n' * n_before + row + "\n" + BODY
    with pytest.raises(ValueError, match=rf"corpus.csv, line {2 * n_before + 2}: .*{message}"):
        read_corpus(write(tmp_path, content))


def test_a_field_that_spills_into_padding_never_shifts_the_label(tmp_path):
    padded = CLEAN.replace("\r\n", ",\n") + "one, two,pos\n"
    with pytest.raises(ValueError, match="line 6: this row has 3 fields, not 2"):
        read_corpus(write(tmp_path, padded))
    corpus = open_corpus(write(tmp_path, "v1,v2,\nham,a b,\nham,c d, e\nspam,f g,\n"))
    assert list(corpus) == [("a b", "ham"), ("c d", "ham"), ("f g", "spam")]
    assert corpus.description.endswith("not read: column 3")


@pytest.mark.parametrize(("content", "line"), [(CLEAN + ",4\n", 6), ("text,label\n,-\n" + BODY, 2)])
def test_a_title_or_total_is_not_a_class(tmp_path, content, line):
    with pytest.raises(ValueError, match=f"line {line}: .* a title or a total"):
        read_corpus(write(tmp_path, content))


@pytest.mark.parametrize("n_before", [0, 1500])
@pytest.mark.parametrize(
    "texts", [['"opens here', "in between", 'ends here"'], ['"Hi" she said', '"all of it"']]
)
def test_stray_quotes_between_tabs_are_text(tmp_path, n_before, texts):
    texts = ["plain words"] * n_before + texts
    path = write(tmp_path, "".join(f"ham\t{text}\n" for text in texts), "sms")
    assert read_corpus(path)[0] == texts


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\n"two\nlines"\none\n', ["two\nlines", "one"]),
        ('"text"\n"two\nlines"\n"one"\n', ["two\nlines", "one"]),
        (
            '"v1"\t"v2"\n"a"\t"fine by me"\n""\t""\n"b"\t"not for me"\n',
            ["fine by me", "not for me"],
        ),
    ],
)
def test_quotes_are_not_stray_in_one_column_or_around_every_field(tmp_path, content, texts):
    assert read_corpus(write(tmp_path, content, "a.tsv"), labelled=False)[0] == texts


def test_a_quote_escaped_by_a_backslash_is_named(tmp_path):
    path = write(tmp_path, '"text"\t"label"\n"so \\"it\\" goes"\t"a"\n', "a.tsv")
    with pytest.raises(ValueError, match="line 2: a quote is not closed"):
        read_corpus(path)


def test_names_that_all_differ_are_not_taken_for_texts_that_repeat(tmp_path):
    texts = ["what now", "what now", "who else", "why not", "how so", "since when"]
    rows = [("who", "words", "label"), *((f"u{k}", t, "ab"[k % 2]) for k, t in enumerate(texts))]
    assert read_corpus(write(tmp_path, table(rows)))[0] == texts


def test_quoting_between_tabs_is_found_late_in_the_file(tmp_path):
    records = [("plain words", "a")] * 1500 + [('two\nlines, "quoted"', "b")]
    rows = [("label", "text"), *(record[::-1] for record in records)]
    assert list(open_corpus(write(tmp_path, table(rows, delimiter="\t")))) == records


@pytest.mark.parametrize(
    "records",
    [
        [("hello there", "question"), ("how are you", "question"), ("bye now", "other")],
        [("good film", "pos"), ("a really very bad film", "neg")],
        [("hello there", "greet"), ("message", "ask"), ("see you later", "leave")],
        [("我喜欢这部电影", "好"), ("这部电影很难看", "差"), ("非常好看的电影", "好")],
        [("a fine film indeed", "very good"), ("not for me at all", "very bad")] * 20,
        [("word " * 20, "rare"), *RECORDS * 10],
        RECORDS[:2] * 2,
    ],
)
def test_a_first_document_is_not_a_header(tmp_path, records):
    assert list(open_corpus(write(tmp_path, table(records)))) == records


def test_an_unclear_first_row_is_asked_about(tmp_path):
    first = ("What did you think of it?", "Mood")
    path = write(tmp_path, table([first, *RECORDS * 10]))
    with pytest.raises(ValueError, match="--header or --no-header"):
        open_corpus(path)
    assert list(open_corpus(path, header=True)) == RECORDS * 10
    assert list(open_corpus(path, label="mood")) == RECORDS * 10
    assert list(open_corpus(path, header=False)) == [first, *RECORDS * 10]


def test_columns_by_name_or_number(tmp_path):
    rows = [("title", "body", "topic", "sentiment"), *((t[::-1], t, "film", y) for t, y in RECORDS)]
    path = write(tmp_path, table(rows))
    listing = r"The columns are: 1 'title' .* 4 'sentiment' \(such as 'pos'\)"
    for options, message in [
        ({}, "holds the text.*--text"),
        ({"text": "body"}, "holds the label.*--label"),
        ({"text": 0, "label": 4}, "--text '0' is not"),
        ({"text": "body", "label": "stars"}, "--label 'stars' is not"),
        ({"text": "body", "label": 2}, "both name"),
    ]:
        with pytest.raises(ValueError, match=f"{message}.*{listing}"):
            open_corpus(path, **options)
    for text, label in [("body", "sentiment"), (2, "4"), ("BODY", 4)]:
        corpus = open_corpus(path, text=text, label=label)
        assert list(corpus) == RECORDS
    assert corpus.description == (
        f"{path}: comma-separated, header on line 1; text from column 2 'body', labels from "
        "column 4 'sentiment'; not read: column 1 'title', column 3 'topic'"
    )


@pytest.mark.parametrize(
    ("name", "cells"),
    [("id", "1122"), ("userId", "aabb"), ("code", ["x1", "x2", "x3", "x4"]), ("", "0123")],
)
def test_ids_are_not_labels(tmp_path, name, cells):
    path = write(tmp_path, table([(name, "text"), *zip(cells, TEXTS, strict=True)]))
    with pytest.raises(ValueError, match="which column holds the label"):
        open_corpus(path)
    assert read_corpus(path, labelled="optional") == (TEXTS, None)


def test_a_repeated_column_name_needs_a_number(tmp_path):
    path = write(tmp_path, table([("text", "text", "label"), *(("x", *each) for each in RECORDS)]))
    with pytest.raises(ValueError, match="several columns are named 'text'"):
        open_corpus(path, text="text")
    assert list(open_corpus(path, text=2)) == RECORDS


@pytest.mark.parametrize("header", [[], [["text"]], [["Review"]]])
def test_a_table_of_one_column(tmp_path, header):
    texts = [*TEXTS, "", "last one"]
    path = write(tmp_path, table([*header, *zip(texts)]))
    assert read_corpus(path, labelled=False) == (texts, None)


def test_labels_may_be_blank_when_they_are_not_needed(tmp_path):
    path = write(tmp_path, table([("text", "label"), *((text, "") for text in TEXTS)]))
    assert read_corpus(path, labelled=False) == (TEXTS, None)
    assert read_corpus(path, labelled="optional") == (TEXTS, None)


def test_a_few_rows_cannot_show_what_a_short_first_row_is(tmp_path):
    with pytest.raises(ValueError, match="--header or --no-header"):
        open_corpus(write(tmp_path, table([("Customer words", "Kind"), *RECORDS[:3]])))
