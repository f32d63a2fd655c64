"""Opening a command's inputs, and checking its outputs before the work starts."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from termweight.cli.options import Keywords
from termweight.cli.printing import note

if TYPE_CHECKING:
    from termweight.io.corpus import CorpusFile
    from termweight.io.readers.records import Labelled


def open_reported(
    path: str, reading: Keywords, labelled: Labelled = True, extra: Sequence[str] = ()
) -> CorpusFile:
    """Open a corpus, and say which columns were taken."""
    from termweight.io.corpus import open_corpus

    corpus = open_corpus(path, labelled=labelled, extra=extra, **reading)
    note(corpus.description)
    return corpus


def reading_to_remember(corpus: CorpusFile, reading: Keywords) -> Keywords:
    """A column's number is kept only if it was asked for: another file may differ in its order."""
    columns = {"text": corpus.text_names, "label": corpus.label_names}
    return {
        role: list(names)
        for role, names in columns.items()
        if names and (role in reading or not names[0].isdecimal())
    } | {key: value for key, value in reading.items() if key == "label_separator"}


def open_test_set(
    path: str, training: CorpusFile, reading: Keywords, labelled: Labelled = True
) -> CorpusFile:
    """It is read from the training set's columns, if it has them."""
    taken = reading_to_remember(training, reading)
    reading = reading | {"default_text": taken.get("text"), "default_label": taken.get("label")}
    if labelled == "optional":
        reading.pop("label", None)  # It may lack the column that --label names.
    return open_reported(path, reading, labelled)


def check_outputs(outputs: Iterable[str | Path], inputs: Iterable[str | Path | None]) -> None:
    """Refuse a file that can't be written, or that the command reads."""
    read = [Path(each).resolve() for each in inputs if each and os.path.exists(each)]
    for output in outputs:
        target = Path(output).resolve()
        for each in read:
            if target.exists() and (target.samefile(each) or each in target.parents[1:]):
                raise ValueError(f"Cannot write {output}: it is an input. Choose another name.")
        if output == "-" or (os.path.exists(output) and not target.is_file()):
            raise ValueError(f"Cannot write {output}: it is not a file. Give a file's name.")
        if not target.parent.is_dir():
            raise ValueError(f"Cannot write {output}: its folder does not exist.")
        if not os.access(target.parent, os.W_OK):
            raise ValueError(f"Cannot write {output}: its folder is not writable.")
