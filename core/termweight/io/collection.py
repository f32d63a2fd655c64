"""Documents with ids, and the BEIR layout of a collection, its queries and their judgements."""

from pathlib import Path
from typing import Any

from termweight._support.errors import is_whole
from termweight.io.corpus import Columns, CorpusFile, open_corpus

BEIR_ID = "_id"
_QRELS = "query-id", "corpus-id", "score"


def read_with_ids(corpus: CorpusFile) -> tuple[Columns, list[str | int]]:
    """The records, and the ids that the one extra column holds."""
    columns = _read(corpus)
    (name,) = corpus.extra_names
    ids = [_as_id(corpus, name, k, cell) for k, cell in enumerate(columns.extra[name], 1)]
    seen: dict[str, int] = {}
    for number, each in enumerate(map(str, ids), 1):
        if (first := seen.setdefault(each, number)) != number:
            raise _error(corpus, number, f"its id {each!r} is that of record {first} too.")
    return columns, ids


def beir_file(folder: str, name: str) -> Path | None:
    """The file of that name, or its gzipped form."""
    return next(filter(Path.is_file, (Path(folder, name), Path(folder, f"{name}.gz"))), None)


def read_beir_queries(path: Path, encoding: str) -> dict[str | int, str]:
    corpus = open_corpus(path, text="text", extra=BEIR_ID, labelled=False, encoding=encoding)
    columns, ids = read_with_ids(corpus)
    return dict(zip(ids, columns.texts, strict=True))


def find_qrels(folder: str, split: str | None) -> Path | None:
    """The judgements of a split, by default "test". None if the folder has none at all."""
    name = f"qrels/{split or 'test'}.tsv"
    others = sorted(path.name for path in Path(folder).glob("qrels/[!.]*"))
    if (found := beir_file(folder, name)) or not (others or split):
        return found
    advice = f" It has {', '.join(others)}. Name one with --split, without .tsv." * bool(others)
    raise ValueError(f"{folder} has no {name}.{advice}")


def read_qrels(path: Path, encoding: str) -> dict[str | int, dict[str | int, int]]:
    corpus = open_corpus(path, text=1, extra=_QRELS, labelled=False, header=True, encoding=encoding)
    relevant: dict[str | int, dict[str | int, int]] = {}
    rows = zip(*_read(corpus).extra.values(), strict=True)
    for number, (*cells, score) in enumerate(rows, 1):
        query, document = (_as_id(corpus, _QRELS[k], number, cells[k]) for k in (0, 1))
        if (grade := _as_grade(score)) is None:
            raise _error(corpus, number, f"the score {score!r:.40} is not a whole number.")
        if relevant.setdefault(query, {}).setdefault(document, grade) != grade:
            raise _error(corpus, number, f"query {query!r} has a second score for {document!r}.")
    return relevant


def _read(corpus: CorpusFile) -> Columns:
    if not (columns := corpus.read_columns()).texts:
        raise _error(corpus, None, "it holds no records.")
    return columns


def _as_grade(cell: Any) -> int | None:
    try:
        grade = float(str(cell))
    except ValueError:
        return None
    return int(grade) if grade.is_integer() else None


def _as_id(corpus: CorpusFile, column: str, number: int, cell: Any) -> str | int:
    if isinstance(cell, str) and cell.strip():
        return cell.strip()
    # Workbooks hold every number as a float, which is exact only so far.
    if is_whole(cell) or (isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53):
        return int(cell)
    problem = f"the id in {column!r} must be a string or a whole number, not {cell!r:.40}."
    raise _error(corpus, number, problem)


def _error(corpus: CorpusFile, number: int | None, problem: str) -> ValueError:
    assert corpus.source is not None
    return corpus.source.error(problem, number, "record")
