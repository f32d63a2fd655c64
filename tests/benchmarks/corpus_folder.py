"""Reading NAME.jsonl.gz, with its standard split, from a folder of corpora."""

import gzip
import json
from functools import cache
from typing import NamedTuple

from sklearn.model_selection import train_test_split


class Corpus(NamedTuple):
    texts: list
    labels: list
    records: list

    def split(self):
        """Training texts, test texts, training labels and test labels."""
        if "split" not in self.records[0]:
            return train_test_split(
                self.texts, self.labels, test_size=0.3, random_state=0, stratify=self.labels
            )
        sides = [record["split"] for record in self.records]
        return [
            [value for value, side in zip(values, sides, strict=True) if side == wanted]
            for values in (self.texts, self.labels)
            for wanted in ("train", "test")
        ]


@cache
def read(folder, name):
    with gzip.open(folder / f"{name}.jsonl.gz") as lines:
        records = [json.loads(line) for line in lines]
    labels = [each["label"] if "label" in each else set(each["labels"]) for each in records]
    return Corpus([record["text"] for record in records], labels, records)
