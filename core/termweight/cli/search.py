"""`termweight search`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from termweight._support.errors import check_whole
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
from termweight.cli.printing import note, print_json, print_table, progress
from termweight.reports.tables import Table, visible

if TYPE_CHECKING:
    from termweight.io.models import SavedModel
    from termweight.search.index_state import IndexState

_DEFAULT_K = 10
_SHOWN_CHARACTERS = 80
_HITS_PER_BATCH = 100_000


class _Collection(NamedTuple):
    """An index, and its documents' texts if they were read."""

    model: SavedModel
    texts: Sequence[str] = ()


@with_options("dtype", reading=file_options, options=term_options)
def search(
    file: Annotated[
        str, argument(f"{FILE_HELP} Plain lines, a BEIR folder or a saved index too.", "FILE")
    ],
    query: Annotated[str | None, argument("Words to look for, in quotes.", "QUERY")] = None,
    *,
    k: Annotated[
        int, option("Hits for each query. Default: 10.", "N", "--top-k", "-k")
    ] = _DEFAULT_K,
    scheme: Annotated[
        str | None, option("Weighs documents. Default: BM25.", "SCHEME", "--scheme", "-s")
    ] = None,
    query_scheme: Annotated[
        str | None, option("Weighs queries. Default: tf|none.", "SCHEME")
    ] = None,
    id_column: Annotated[
        str | None, option("The column of ids, to print in place of numbers.", "COLUMN", "--id")
    ] = None,
    feedback: Annotated[
        int, option("Expand each query from its N best hits. Default: 0.", "N")
    ] = 0,
    split: Annotated[
        str | None, option("Which judgements of a BEIR folder. Default: test.", "NAME")
    ] = None,
    run: Annotated[
        str | None, option("Write the judged queries' hits as a TREC run.", "FILE")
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

    Tabs separate the fields: the document's id or its number from 0, its score, its file's name if
    FILE is a folder, and the start of its text. A saved index holds no text.

    If QUERY is -, or neither it nor --output is given, each line of standard input is a query,
    as plain text or JSON, and each hit starts with its query's number from 0.

    Without QUERY, a BEIR folder is searched for its own queries. If it has judgements, nDCG@10,
    MAP, MRR and recall@100 are printed in place of the hits.
    """
    from termweight.io.collection import (
        BEIR_ID,
        beir_file,
        find_qrels,
        read_beir_queries,
        read_qrels,
    )
    from termweight.io.corpus import open_queries
    from termweight.io.models import save_model
    from termweight.io.models.container import is_model_file

    if k < 1:
        raise ValueError(f"--top-k must be at least 1, not {k}.")
    check_whole("--feedback", feedback, 0)
    if explain and feedback:
        raise ValueError("--explain can't show the terms that --feedback adds. Pass one or other.")
    corpus_file, queries_file = (beir_file(file, f"{name}.jsonl") for name in ("corpus", "queries"))
    own_queries: Mapping[str | int, str] | None = None
    qrels, encoding = None, reading.get("encoding", "utf-8")
    if corpus_file and queries_file and "format" not in reading:
        if query is None:
            own_queries, qrels = read_beir_queries(queries_file, encoding), find_qrels(file, split)
        file, id_column = str(corpus_file), id_column or BEIR_ID
        reading = reading | {"default_text": ["title", "text"]}
    relevant = read_qrels(qrels, encoding) if qrels else None
    if not qrels and (split or run):
        raise ValueError("--split and --run need a BEIR folder with judgements, and no QUERY.")
    if qrels and (explain or k != _DEFAULT_K):
        raise ValueError("The measures have no use for --explain or --top-k. Give a QUERY.")
    reads_queries = query == "-" or (query is None and output is None and own_queries is None)
    if reads_queries and file == "-":
        raise ValueError("Standard input can't hold both the documents and the queries.")
    inputs = [file, queries_file, qrels, *word_files(options).values()]
    check_outputs([path for path in (output, run) if path is not None], inputs)
    if output and run and Path(output).resolve() == Path(run).resolve():
        raise ValueError(f"--output and --run both name {run}.")
    n_jobs, schemes = options.pop("n_jobs", None), given(scheme=scheme, query_scheme=query_scheme)
    if is_model_file(file):
        collection = _load(file, schemes | options | reading | given(id=id_column))
    else:
        parameters = vectorizer_parameters(options)
        collection = _build(file, reading, id_column, schemes, parameters, n_jobs)
    n_documents = collection.model.state.n_documents
    k = max(1, min(k, n_documents))
    if output is not None:
        save_model(collection.model, output)
        note(f"Wrote {output}, an index of {n_documents:,} documents.")
    names: Iterator[str | int] = iter(own_queries) if own_queries else count()

    def answer(queries: list[str]) -> None:
        lines = []
        for result in _results(collection, queries, k, feedback, explain, n_jobs):
            name = next(names)
            if as_json:
                lines.append(json.dumps(({"id": name} if own_queries else {}) | result))
            else:
                prefix = f"{visible(str(name))}\t" if query in (None, "-") else ""
                lines += [prefix + _as_line(hit) for hit in result["hits"]]
        if lines:
            typer.echo("\n".join(lines))
        elif not reads_queries:
            note("No document matches.")

    if own_queries is not None and relevant is not None:
        _measure(collection.model.state, own_queries, relevant, feedback, n_jobs, run, as_json)
    elif own_queries is not None and output is None:
        for batch in batched(own_queries.values(), _HITS_PER_BATCH // k + 1, strict=False):
            answer(list(batch))
    elif reads_queries:
        if (queries := open_queries()).format != "lines":
            note(queries.description)
        queries.deliver(answer, 100 * _HITS_PER_BATCH // k + 1)
    elif query is not None:
        answer([query])


def _measure(
    state: IndexState,
    queries: Mapping[Any, str],
    relevant: Mapping[Any, Any],
    feedback: int,
    n_jobs: int | None,
    run: str | None,
    as_json: bool,
) -> None:
    from termweight.search.measures import DEPTH, MEASURES, Judgements

    judgements = Judgements(state.ids or range(state.n_documents), queries, relevant)
    k = min(DEPTH, state.n_documents)
    hits = judgements.ranked(*state.search(judgements.queries, k, n_jobs, feedback=feedback))
    means = {name: float(each.mean()) for name, each in judgements.measure(hits).items()}
    if run:
        judgements.write_run(run, hits, "termweight")
        note(f"Wrote {run}")
    sizes = {"n_documents": state.n_documents, "n_queries": len(hits)}
    if as_json:
        print_json(sizes | means | {"notes": judgements.notes})
    else:
        rows = [(MEASURES[name], f"{mean:.4f}") for name, mean in means.items()]
        title = f"{state.n_documents:,} documents, {len(hits):,} queries"
        print_table(Table(("measure", "mean"), rows, title=title, notes=judgements.notes))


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
    file: str,
    reading: Keywords,
    id_column: str | None,
    schemes: Keywords,
    options: Keywords,
    n_jobs: int | None,
) -> _Collection:
    from termweight.io.collection import read_with_ids
    from termweight.io.models import saved_model
    from termweight.schemes.grammar import parse, parse_ranking
    from termweight.search.index_state import IndexState

    parsed = list(map(parse, schemes.values()))
    if "select" in options:
        parsed.append(parse_ranking(options["select"]))
    extra = [] if id_column is None else [id_column]
    corpus = open_reported(file, reading, any(each.needs_labels for each in parsed), extra)
    with progress("Indexing"):
        (texts, labels, *_), ids = read_with_ids(corpus) if extra else (corpus.read_columns(), None)
        state = IndexState.fit(
            texts, labels, **schemes, options=options | {"n_jobs": n_jobs}, ids=ids
        )
    parameters = schemes | given(vectorizer=options or None)
    files = {"files": list(map(str, corpus.files))} if corpus.files else {}
    return _Collection(saved_model("TermIndex", parameters, state, files), texts)


def _results(
    collection: _Collection,
    queries: list[str],
    k: int,
    feedback: int,
    explain: bool,
    n_jobs: int | None,
) -> Iterator[dict[str, Any]]:
    state, files = collection.model.state, collection.model.reading.get("files")
    ids = state.ids

    def describe(query: str, index: int, score: float) -> dict[str, Any]:
        hit: dict[str, Any] = {"index": index, "score": score}
        if ids is not None:
            hit["id"] = ids[index]
        if files:
            hit["file"] = files[index]
        if collection.texts:
            hit["text"] = collection.texts[index]
        if explain:
            hit["terms"] = state.explain(query, index).to_dict()["terms"]
        return hit

    indices, scores = state.search(queries, k, n_jobs, feedback=feedback)
    for query, *row in zip(queries, indices.tolist(), scores.tolist(), strict=True):
        hits = [describe(query, *hit) for hit in zip(*row, strict=True) if hit[0] >= 0]
        yield {"query": query, "hits": hits}


def _as_line(hit: dict[str, Any]) -> str:
    fields = [str(hit.get("id", hit["index"])), f"{hit['score']:.4f}"]
    if "file" in hit:
        fields.append(hit["file"])
    if "text" in hit:
        start = " ".join(hit["text"].split(maxsplit=_SHOWN_CHARACTERS))
        fields.append(start[:_SHOWN_CHARACTERS] + "..." * (len(start) > _SHOWN_CHARACTERS))
    if "terms" in hit:
        fields.append(", ".join(f"{t['term']} {t['contribution']:+.4f}" for t in hit["terms"]))
    return "\t".join(map(visible, fields))
