"""`termweight explain`."""

from typing import TYPE_CHECKING, Annotated

from termweight.cli.files import column_names
from termweight.cli.options import AsJson, ModelFile, argument, option
from termweight.cli.printing import print_report

if TYPE_CHECKING:
    from termweight.io.models import SavedModel
    from termweight.reports.report import Report

_TEXT_HELP = "A document in quotes, or - for standard input. One for each of the model's columns."


def explain(
    model: ModelFile,
    texts: Annotated[list[str] | None, argument(_TEXT_HELP, "TEXT")] = None,
    label: Annotated[str | None, option("Explain this class's score.", "LABEL", "--class")] = None,
    encoding: Annotated[str, option("Of standard input. Default: utf-8.", "NAME")] = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Show which terms decide a text's label.

    Without TEXT, show each class's top terms. For a vectoriser saved from Python, TEXT is a term,
    and its statistics are shown.
    """
    from termweight.io.models import load_model

    if (texts or []).count("-") > 1:
        raise ValueError("Only one TEXT can come from standard input.")
    saved = load_model(model)
    texts = [_standard_input(encoding) if text == "-" else text for text in texts or ()]
    if label is not None and not (texts and saved.kind == "TermClassifier"):
        raise ValueError("--class needs a classifier, and a TEXT to explain.")
    if saved.kind == "TermClassifier":
        report = _explain_decision(saved, texts, label)
    elif saved.kind == "TermIndex":
        raise ValueError(f"{model} holds an index. Use termweight search --explain.")
    elif len(texts) == 1:
        report = saved.state.explain(texts[0])
    else:
        raise ValueError(f"{model} holds a {saved.kind}. Name a term to explain.")
    print_report(report, as_json)


def _explain_decision(saved: SavedModel, texts: list[str], label: str | None) -> Report:
    from termweight.models.classifier import explaining

    state = saved.state
    if not texts:
        return explaining.top_terms(state)
    names = column_names(saved) if state.schema.names else []
    if len(texts) != max(len(names), 1):
        columns = f" for each of {', '.join(map(repr, names))}" if len(names) > 1 else ""
        raise ValueError(f"Give one TEXT{columns}, in quotes.")
    row = dict(zip(names, texts, strict=False))
    by_name = {str(each): each for each in state.classes.tolist()}
    chosen = None if label is None else by_name.get(label, label)
    return explaining.explain(state, row if len(row) > 1 else texts[0], chosen)


def _standard_input(encoding: str) -> str:
    from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, open_source

    source = open_source("-", encoding, live=True)
    return source.read(MAX_RECORD_CHARACTERS, TOO_LONG).rstrip("\r\n")
