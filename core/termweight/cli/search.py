"""`termweight search`."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from termweight.cli.files import check_outputs, open_reported
from termweight.cli.options import (
    FILE_HELP,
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
from termweight.cli.printing import note, progress
from termweight.reports.tables import visible

if TYPE_CHECKING:
    from termweight.io.models import SavedModel

_SHOWN_CHARACTERS = 80
_HITS_PER_BATCH = 100_000


class _Collection(NamedTuple):
    """An index, and its documents' texts if they were read."""

    model: SavedModel
    texts: Sequence[str] = ()


@with_options("dtype", reading=file_options, options=term_options)
def search(
    file: Annotated[str, argument(f"{FILE_HELP} Plain lines or a saved index too.", "FILE")],
    query: Annotated[str | None, argument("Words to look for, in quotes.", "QUERY")] = None,
    *,
    k: Annotated[int, option("Hits for each query. Default: 10.", "N", "--top-k", "-k")] = 10,
    scheme: Annotated[
        str | None, option("Weighs documents. Default: BM25.", "SCHEME", "--scheme", "-s")
    ] = None,
    query_scheme: Annotated[
        str | None, option("Weighs queries. Default: tf|none.", "SCHEME")
    ] = None,
    explain: Annotated[bool, option("Add each term's part of a score.", None, "--explain")] = False,
    output: Annotated[str | None, option("Save the index.", "FILE", "--output", "-o")] = None,
    as_json: Annotated[
        bool, option("Print a line of JSON for each query.", None, "--json")
    ] = False,
    reading: Keywords,
    options: Keywords,
) -> None:
    """Rank the documents of a file for a query, with one line for each hit.

    Tabs separate the fields: the document's number from 0, its score, its file's name if FILE is a
    folder, and the start of its text. A saved index holds no text.

    If QUERY is -, or neither it nor --output is given, each line of standard input is a query,
    as plain text or JSON, and each hit starts with its query's number from 0.
    """
    from termweight.io.corpus import open_queries
    from termweight.io.models import save_model
    from termweight.io.models.container import is_model_file

    reads_queries = query == "-" or (query is None and output is None)
    if k < 1:
        raise ValueError(f"--top-k must be at least 1, not {k}.")
    if reads_queries and file == "-":
        raise ValueError("Standard input can't hold both the documents and the queries.")
    if output is not None:
        check_outputs([output], [file, *word_files(options).values()])
    n_jobs, schemes = options.pop("n_jobs", None), given(scheme=scheme, query_scheme=query_scheme)
    if is_model_file(file):
        collection = _load(file, schemes | options | reading)
    else:
        collection = _build(file, reading, schemes, vectorizer_parameters(options), n_jobs)
    n_documents, n_answered = collection.model.state.n_documents, 0
    if output is not None:
        save_model(collection.model, output)
        note(f"Wrote {output}, an index of {n_documents:,} documents.")

    def answer(queries: list[str]) -> None:
        nonlocal n_answered
        lines = []
        for result in _results(collection, queries, min(k, n_documents), explain, n_jobs):
            prefix = f"{n_answered}\t" if reads_queries else ""
            n_answered += 1
            if as_json:
                lines.append(json.dumps(result))
            else:
                lines += [prefix + _as_line(hit) for hit in result["hits"]]
        if lines:
            typer.echo("\n".join(lines))
        elif not reads_queries:
            note("No document matches.")

    if reads_queries:
        if (queries := open_queries()).format != "lines":
            note(queries.description)
        queries.deliver(answer, 100 * _HITS_PER_BATCH // min(k, n_documents) + 1)
    elif query is not None:
        answer([query])


def _load(file: str, unused: Keywords) -> _Collection:
    from termweight.io.models import load_model

    if unused:
        flag = "--" + next(iter(unused)).replace("_", "-")
        raise ValueError(f"{file} is already indexed, so {flag} would have no effect.")
    if (model := load_model(file)).kind != "TermIndex":
        raise ValueError(
            f"{file} holds a {model.kind}, not an index. Make one with termweight search --output."
        )
    if len(model.reading.get("files", ())) not in (0, model.state.n_documents):
        raise ValueError(f"{file} is damaged: it does not name a file for each document.")
    return _Collection(model)


def _build(
    file: str, reading: Keywords, schemes: Keywords, options: Keywords, n_jobs: int | None
) -> _Collection:
    from termweight.io.models import saved_model
    from termweight.schemes.grammar import parse, parse_ranking
    from termweight.search.index_state import IndexState

    parsed = list(map(parse, schemes.values()))
    if "select" in options:
        parsed.append(parse_ranking(options["select"]))
    corpus = open_reported(file, reading, any(each.needs_labels for each in parsed))
    with progress("Indexing"):
        texts, labels = corpus.read()
        state = IndexState.fit(texts, labels, **schemes, options=options | {"n_jobs": n_jobs})
    parameters = schemes | given(vectorizer=options or None)
    files = {"files": list(map(str, corpus.files))} if corpus.files else {}
    return _Collection(saved_model("TermIndex", parameters, state, files), texts)


def _results(
    collection: _Collection, queries: list[str], k: int, explain: bool, n_jobs: int | None
) -> Iterator[dict[str, Any]]:
    state, files = collection.model.state, collection.model.reading.get("files")

    def describe(query: str, index: int, score: float) -> dict[str, Any]:
        hit: dict[str, Any] = {"index": index, "score": score}
        if files:
            hit["file"] = files[index]
        if collection.texts:
            hit["text"] = collection.texts[index]
        if explain:
            hit["terms"] = state.explain(query, index).to_dict()["terms"]
        return hit

    indices, scores = state.search(queries, k, n_jobs)
    for query, *row in zip(queries, indices.tolist(), scores.tolist(), strict=True):
        hits = [describe(query, *hit) for hit in zip(*row, strict=True) if hit[0] >= 0]
        yield {"query": query, "hits": hits}


def _as_line(hit: dict[str, Any]) -> str:
    fields = [str(hit["index"]), f"{hit['score']:.4f}"]
    if "file" in hit:
        fields.append(hit["file"])
    if "text" in hit:
        start = " ".join(hit["text"].split(maxsplit=_SHOWN_CHARACTERS))
        fields.append(start[:_SHOWN_CHARACTERS] + "..." * (len(start) > _SHOWN_CHARACTERS))
    if "terms" in hit:
        fields.append(", ".join(f"{t['term']} {t['contribution']:+.4f}" for t in hit["terms"]))
    return "\t".join(map(visible, fields))
