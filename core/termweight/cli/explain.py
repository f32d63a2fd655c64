"""`termweight explain`."""

from typing import Annotated, Any

import termweight as tw
from termweight.cli.options import (
    AsJson,
    ModelFile,
    argument,
    option,
)
from termweight.cli.printing import echo, print_json
from termweight.cli.tables import print_table


def explain(
    model: ModelFile,
    text: Annotated[str | None, argument("A document, in quotes.", "TEXT")] = None,
    label: Annotated[str | None, option("Explain this class's score.", "LABEL", "--class")] = None,
    as_json: AsJson = False,
) -> None:
    """Show which terms decide a text's label.

    Without TEXT, show each class's top terms. For a vectoriser saved from Python, TEXT is a term,
    and its statistics are shown.
    """
    loaded: Any = tw.load(model)
    is_classifier = isinstance(loaded, tw.TermClassifier)
    if label is not None and (text is None or not is_classifier):
        raise ValueError("--class needs a classifier, and a TEXT to explain.")
    if text is None and not is_classifier:
        raise ValueError(f"{model} holds a {type(loaded).__name__}. Name a term to explain.")
    if text is None:
        report = loaded.top_terms()
    elif label is None:
        report = loaded.explain(text)
    else:
        by_name = {str(each): each for each in loaded.classes_.tolist()}
        report = loaded.explain(text, by_name.get(label, label))
    if as_json:
        print_json(report.to_dict())
        return
    for number, table in enumerate(report.tables()):
        if number:
            echo("")
        print_table(table)
