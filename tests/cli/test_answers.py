"""What goes into a command comes out unchanged."""

import io
import json
import sys
from pathlib import Path

from corpus_files import json_lines

from termweight.cli import main


def test_kept_values_pass_through(run, pets):
    run("train pets.csv -o m.tw")
    values = [None, {"a": [1, None], "é": True}, False, 7, ""]
    records = [{"text": "cat", "meta": each} for each in [*values, float("nan")]]
    Path("a.jsonl").write_text(json_lines(records), encoding="utf-8")
    lines = run("predict m.tw a.jsonl --keep meta --json").out.splitlines()
    assert [json.loads(line)["meta"] for line in lines] == [*values, None]
    lines = run("predict m.tw a.jsonl --keep meta").out.splitlines()
    spelled = ["", '{"a": [1, null], "é": true}', "false", "7", "", ""]
    assert [line.split("\t")[0] for line in lines] == spelled


def test_a_signed_label_needs_no_apostrophe(run, pets, write_csv):
    write_csv("a.csv", pets[0], ["+1" if label == "cat" else "-1" for label in pets[1]])
    run("train a.csv -o m.tw")
    run("predict m.tw a.csv -o out.csv")
    assert Path("out.csv").read_text(encoding="utf-8").split()[:3] == ["label", "+1", "-1"]


def test_a_null_group_is_empty(run):
    records = [{"text": "one", "label": "a", "by": "x"}, {"text": "two", "label": "b", "by": None}]
    Path("a.jsonl").write_text(json_lines(records), encoding="utf-8")
    assert "'by' is empty in record 2" in run("compare a.jsonl --group by").err


def test_json_queries_are_read_by_their_text(run, pets):
    queries = json_lines([{"_id": "1", "text": "owl", "metadata": {}}]).encode()
    assert run("search pets.csv --json", stdin=queries).json["query"] == "owl"


def test_standard_output_is_utf_8(monkeypatch):
    Path("a.txt").write_text("сова\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), "cp1252"))
    main(["search", "a.txt", "сова"])
    assert "сова" in pipe.getvalue().decode()
