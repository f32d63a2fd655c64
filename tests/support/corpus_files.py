"""A small corpus, and writers of it in each format."""

import csv
import io
import json

TEXTS = [
    "What a fine film, truly",
    'He said "never again" and left',
    "Très bon; a real café scene",
    "dull from start to end",
]
LABELS = ["pos", "neg", "pos", "neg"]
RECORDS = list(zip(TEXTS, LABELS, strict=True))


def write(folder, content, name="corpus.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def json_lines(objects):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)


def parquet(**columns):
    import pyarrow
    import pyarrow.parquet

    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), file)
    return file.getvalue()


def in_every_format():
    """File names and contents that all hold RECORDS."""
    objects = [{"text": text, "label": label} for text, label in RECORDS]
    texts = {
        "array.json": json.dumps(objects),
        "indented.json": json.dumps(objects, indent=1).replace("\n", "\r\n"),
        "wrapped.json": json.dumps({"name": "films", "description": "Some", "data": objects}),
        "wrapped-indented.json": json.dumps({"tags": ["a"], "data": objects}, indent=1),
        "nested.json": json.dumps({"nlu": {"synonyms": [], "examples": objects}}),
        "lines.json": json_lines(objects),
        "a.csv": table([("text", "label"), *RECORDS]),
        "unknown-names.csv": table([("v1", "v2"), *RECORDS]),
        "spaced.csv": "text, label\n" + table(RECORDS, quoting=1).replace('","', '", "'),
        "a.tsv": "".join(f"{label}\t{text}\n" for text, label in RECORDS),
        "a.jsonl": json_lines(objects),
        "a.txt": "".join(f"__label__{label} {text}\n" for text, label in RECORDS),
    }
    files = {name: text.encode() for name, text in texts.items()}
    files["a.xlsx"] = workbook(
        films=[["My films"], [], ["text", "label"], *RECORDS], spare=[], notes=[["Read me"]]
    )
    return files | {"a.parquet": parquet(text=TEXTS, label=LABELS)}


def workbook(**sheets):
    import openpyxl

    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
