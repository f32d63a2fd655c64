import csv
import io
import json
import sys
from typing import NamedTuple

import pytest

from termweight.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")


@pytest.fixture
def run(capsys, monkeypatch):
    """`run("weigh a.csv -o a.npz", *more_arguments)` runs a command in this process."""

    def run_command(line, *more, stdin=b""):
        stream = io.BytesIO(stdin) if isinstance(stdin, bytes) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        status = main([*line.split(), *more])
        return Outcome(status, *capsys.readouterr())

    return run_command


@pytest.fixture
def write_csv():
    def write(name, texts, labels):
        with open(name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])

    return write


@pytest.fixture
def pets(write_csv):
    """The texts and labels of pets.csv."""
    sounds = {"cat": "purrs", "dog": "barks", "owl": "hoots"}
    places = ["at Home", "in the café", "at night", "all day", "at night at home", "in a box"]
    texts = [f"The {pet} {sound} {place}" for place in places for pet, sound in sounds.items()]
    labels = list(sounds) * len(places)
    write_csv("pets.csv", texts, labels)
    return texts, labels
