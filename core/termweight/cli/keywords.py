"""`termweight keywords`."""

from typing import Annotated, Any

import termweight as tw
from termweight.cli.files import check_outputs, open_reported
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    Keywords,
    argument,
    file_options,
    given,
    option,
    term_options,
    vectorizer_parameters,
    with_options,
    word_files,
)
from termweight.cli.printing import print_report, progress
from termweight.reports.report import Report, check_format, quoted_if_padded
from termweight.reports.tables import Table


class KeywordLists(Report):
    """The keywords of each "group" or "document", which `kind` says."""

    def __init__(self, kind: str, found: dict[Any, list[tuple[str, float]]]) -> None:
        self._kind, self._found = kind, found

    def tables(self) -> list[Table]:
        rows = [
            (str(name), ", ".join(quoted_if_padded(term) for term, _ in best))
            for name, best in self._found.items()
        ]
        return [Table((self._kind, "keywords"), rows, align="<<")]

    def to_dict(self) -> dict[str, Any]:
        return {
            str(name): [{"term": term, "score": score} for term, score in best]
            for name, best in self._found.items()
        }

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {self._kind: name, "rank": rank, "term": term, "score": score}
            for name, best in self._found.items()
            for rank, (term, score) in enumerate(best, 1)
        ]


@with_options("pos_label", "dtype", reading=file_options, options=term_options)
def keywords(
    file: Annotated[str, argument(FILE_HELP, "FILE")],
    *,
    n: Annotated[int | None, option("The most in a list. Default: 10.", "N", "-n")] = None,
    per_document: Annotated[
        bool, option("Ignore the labels, and list each document's.", None, "--per-document")
    ] = False,
    factor: Annotated[
        str | None, option("Rank by this factor. Default for groups: signed_ig.", "NAME")
    ] = None,
    scheme: Annotated[
        str | None, option("Rank by mean weight under this scheme.", "SCHEME", "--scheme", "-s")
    ] = None,
    no_stop_words: Annotated[
        bool, option("Keep function words such as 'the'.", None, "--no-stop-words")
    ] = False,
    output: Annotated[
        list[str] | None,
        option("Also write .csv, .json, .md, .tex, .html or .txt.", "FILE", "--output", "-o"),
    ] = None,
    as_json: AsJson = False,
    reading: Keywords,
    options: Keywords,
) -> None:
    """List the keywords of each class or cluster, or without labels those of each document."""
    if no_stop_words and "stop_words" in options:
        raise ValueError("Give --stop-words or --no-stop-words, not both.")
    if per_document and "label" in reading:
        raise ValueError("Give --label or --per-document, not both.")
    for path in output or ():
        check_format(path)
    check_outputs(output or (), [file, *word_files(options).values()])
    parameters = vectorizer_parameters(options) | given(n=n, factor=factor, scheme=scheme)
    if no_stop_words:
        parameters["stop_words"] = None
    # An empty row keeps its number, so that the documents line up with the rows.
    reading = reading | {"keep_empty_rows": True}
    texts, labels = open_reported(file, reading, False if per_document else "optional").read()
    with progress("Finding keywords"):
        if labels is None:
            report = KeywordLists("document", dict(enumerate(tw.keywords(texts, **parameters), 1)))
        else:
            report = KeywordLists("group", tw.keywords(texts, labels, **parameters))
    print_report(report, as_json, output or ())
