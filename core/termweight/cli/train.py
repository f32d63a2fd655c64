"""`termweight train`."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from termweight.cli.files import (
    check_columns,
    check_outputs,
    open_reported,
    reading_to_remember,
    training_input,
)
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    ExtraColumns,
    Keywords,
    Seed,
    argument,
    file_options,
    given,
    option,
    term_options,
    vectorizer_parameters,
    with_options,
    word_files,
)
from termweight.cli.printing import echo, print_json, progress

if TYPE_CHECKING:
    from termweight.io.corpus import CorpusFile, Label
    from termweight.models.classifier.stacking import HeldOutScore
    from termweight.models.classifier.state import ClassifierState

_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:([kmg])(i?))?b?", re.IGNORECASE)
_MOST_CLASSES_SHOWN = 12


@with_options("dtype", reading=file_options, options=term_options)
def train(
    file: Annotated[str, argument(FILE_HELP, "FILE")],
    *,
    output: Annotated[str, option("Where to save the model.", "MODEL", "--output", "-o")],
    schemes: Annotated[
        list[str] | None,
        option("Repeat it to combine several. Default: auto.", "SCHEME", "--scheme", "-s"),
    ] = None,
    class_weight: Annotated[
        list[str] | None, option("balanced, or one like spam=5 for each class.", "WEIGHT")
    ] = None,
    columns: ExtraColumns = None,
    unlabelled: Annotated[
        str | None, option("Also learn from these documents, which need no labels.", "FILE")
    ] = None,
    weight: Annotated[str | None, option("How much each row counts.", "COLUMN")] = None,
    max_size: Annotated[str | None, option("Limit the model's file, as in 1MB.", "SIZE")] = None,
    seed: Seed = None,
    as_json: AsJson = False,
    reading: Keywords,
    options: Keywords,
) -> None:
    """Train a classifier, save it, and estimate its score."""
    from termweight.io.models import save_model, saved_model, saved_size
    from termweight.models.classifier.config import ClassifierConfig
    from termweight.models.classifier.fit import fit_classifier

    check_outputs([output], [file, unlabelled, *word_files(options).values()])
    parameters = given(
        scheme=schemes[0] if schemes and len(schemes) == 1 else schemes or None,
        class_weight=_class_weight(class_weight) if class_weight else None,
        max_bytes=None if max_size is None else _n_bytes(max_size),
        random_state=seed,
        vectorizer=vectorizer_parameters(options),
    )
    config = ClassifierConfig.from_parameters(**parameters)
    columns = columns or []
    corpus = open_reported(file, reading, extra=columns if weight is None else [*columns, weight])
    check_columns(corpus, columns)
    remembered = reading_to_remember(corpus, reading)
    saved = partial(saved_model, "TermClassifier", parameters, reading=remembered)
    others = None if unlabelled is None else _read_unlabelled(unlabelled, corpus, reading, columns)
    with progress("Training") as advance:
        batch = corpus.read_columns()
        labels = batch.labels
        weights = None if weight is None else _weights(batch.extra[weight], weight)
        state = fit_classifier(
            config,
            training_input(batch, columns),
            labels,
            weights,
            others,
            file_size=lambda state: saved_size(saved(state)),
            progress=advance,
        )
        save_model(saved(state), output)
    used = [each for k, each in enumerate(labels or ()) if weights is None or weights[k]]
    sizes, n_bytes = _class_sizes(used), os.path.getsize(output)
    if as_json:
        fields = ("terms", "scheme", "weight")
        summary = {
            "n_documents": len(used),
            "classes": state.classes.tolist(),
            "class_sizes": dict(sizes),
            "columns": {column.name: column.role for column in state.schema.columns},
            "held_out": state.held_out and state.held_out._asdict(),
            "thresholds": _thresholds(state),
            "members": [dict(zip(fields, each, strict=True)) for each in state.members],
        }
        print_json(summary | {"file": output, "n_bytes": n_bytes})
        return
    echo(f"Trained on {len(used):,} documents in {len(sizes):,} classes.")
    echo(f"Class sizes: {_listed(sizes)}")
    if columns or len(corpus.text_names) > 1:
        echo(f"Columns: {', '.join(f'{c.name} ({c.role})' for c in state.schema.columns)}")
    echo(_estimate(state.held_out))
    for line in _promises(_thresholds(state)):
        echo(line)
    size = f"{n_bytes / 1e6:.1f} MB" if n_bytes >= 1e6 else f"{n_bytes / 1e3:.1f} kB"
    echo(f"Wrote {output} ({size})")


def _read_unlabelled(path: str, training: CorpusFile, reading: Keywords, columns: list[str]) -> Any:
    """From the training file's columns. Its format, sheet and header are its own."""
    own = given(encoding=reading.get("encoding"))
    own["default_text"] = reading_to_remember(training, reading).get("text")
    batch = open_reported(path, own, False, columns).read_columns()
    if len(training.text_names) == 1:
        batch = batch._replace(text_columns={training.text_names[0]: batch.texts})
    return training_input(batch, columns)


def _thresholds(state: ClassifierState) -> list[dict[str, Any]]:
    """What share it can answer at each of some precisions, and from which probability."""
    curve, rows = state.precision_curve, []
    for precision in (0.9, 0.95, 0.99):
        coverage = threshold = None
        if curve and (point := curve.point_for(precision)) is not None:
            coverage, threshold = float(curve.coverage[point]), curve.threshold_for(precision, None)
        rows.append({"precision": precision, "coverage": coverage, "threshold": threshold})
    return rows


def _promises(thresholds: list[dict[str, Any]]) -> Iterator[str]:
    """A precision that can't be promised rules out the higher ones, so it ends the list."""
    for precision, coverage, threshold in map(dict.values, thresholds):
        target = f"{precision:.0%} precision"
        if threshold is None:
            yield f"{target} is out of reach: too few held-out documents, or too many errors."
            return
        yield f"At {target}, it answers {coverage:.0%}: --threshold {threshold:.6g}"


def _class_weight(values: list[str]) -> str | dict[str, float]:
    if values == ["balanced"]:
        return "balanced"
    weights = {}
    for value in values:
        name, _, number = map(str.strip, value.rpartition("="))
        if not name or name in weights or (weight := _as_weight(number)) is None:
            raise ValueError(
                f"--class-weight takes balanced, or one like spam=5 for each class, not {value!r}."
            )
        weights[name] = weight
    return weights


def _weights(cells: Sequence[Any], column: str) -> list[float | None]:
    if None in (weights := list(map(_as_weight, cells))):
        row = weights.index(None)
        raise ValueError(
            f"--weight {column!r} must hold numbers from 0, such as 2 or 0.5, but record "
            f"{row + 1} has {cells[row]!r:.40}."
        )
    return weights


def _as_weight(cell: Any) -> float | None:
    from termweight.models.classifier.roles import as_number

    value = as_number(cell)
    return value if value is not None and 0 <= value < math.inf else None


def _n_bytes(size: str) -> int:
    if not (match := _SIZE.fullmatch(size.strip())):
        raise ValueError(f"--max-size takes a size such as 500kB, 1MB or 2MiB, not {size!r}.")
    number, prefix, is_binary = match.groups()
    return int(
        float(number) * (1024 if is_binary else 1000) ** " kmg".index((prefix or " ").lower())
    )


def _class_sizes(labels: list[Label]) -> list[tuple[str, int]]:
    """Each class and its number of documents, the largest first."""
    from termweight.io.readers.labels import class_names

    return sorted(Counter(class_names(labels)).items(), key=lambda pair: (-pair[1], pair[0]))


def _listed(sizes: list[tuple[str, int]]) -> str:
    """List the largest and the smallest classes. A mistyped label shows among the smallest."""
    entries, half = [f"{name} ({size:,})" for name, size in sizes], _MOST_CLASSES_SHOWN // 2
    if len(entries) > _MOST_CLASSES_SHOWN + 1:
        entries[half:-half] = [f"... {len(entries) - 2 * half:,} more ..."]
    return ", ".join(entries)


def _estimate(score: HeldOutScore | None) -> str:
    from termweight.reports.scores import METRICS

    if score is None:
        return "There is no held-out score: too few documents could be held out."
    metric, value, n_documents = score
    return f"Held-out {METRICS[metric]}: {value:.1%}, estimated on {n_documents:,} documents."
