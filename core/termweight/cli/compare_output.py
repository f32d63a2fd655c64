"""The options of `termweight compare` that choose what is written, and writing it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import termweight as tw
from termweight._support.files import atomic_write
from termweight.cli.options import Keywords, given, option
from termweight.cli.printing import note
from termweight.reports.report import PLOT_FORMATS, as_csv, check_format

_KINDS = {False: ("curves", "differences"), True: ("heat_map", "critical_difference", "curves")}


def output_options(
    outputs: Annotated[
        list[str] | None,
        option("A .txt, .csv, .json, .md, .tex or .html. Repeatable.", "FILE", "--output", "-o"),
    ] = None,
    columns: Annotated[
        str | None, option("A paper's table, with this across, such as n_features.", "NAME")
    ] = None,
    caption: Annotated[str | None, option("The caption of a .tex table.", "TEXT")] = None,
    table_label: Annotated[str | None, option("The label of a .tex table.", "NAME")] = None,
    plot: Annotated[str | None, option("Draw a .png, .svg or .pdf.", "FILE")] = None,
    plot_x: Annotated[
        str | None, option("Draw curves against n_features, train_size or a parameter.", "NAME")
    ] = None,
    plot_kind: Annotated[
        str | None, option("curves, differences, heat_map or critical_difference.", "NAME")
    ] = None,
    post_hoc: Annotated[
        str | None, option("With several files: nemenyi (default) or wilcoxon.", "NAME")
    ] = None,
    predictions: Annotated[str | None, option("Write every prediction as CSV.", "FILE")] = None,
) -> Keywords:
    return given(
        paths=[*(outputs or []), *given(plot=plot).values()],
        plot=plot,
        columns=columns,
        latex=given(caption=caption, label=table_label),
        drawing=given(x=plot_x, kind=plot_kind and plot_kind.replace("-", "_")),
        post_hoc=post_hoc,
        predictions=predictions,
    )


def check_output_options(output: Keywords, n_files: int) -> list[str]:
    """The files to write. Mistakes are found before the work starts."""
    from termweight.evaluation.ranking import POST_HOC_TESTS
    from termweight.reports.markup import check_label

    suffixes = {check_format(path, path == output.get("plot")) for path in output["paths"]}
    if output["latex"] and ".tex" not in suffixes:
        raise ValueError("--caption and --table-label are for LaTeX. Give --output FILE.tex too.")
    check_label(output["latex"].get("label"))
    if output["drawing"] and suffixes.isdisjoint(PLOT_FORMATS):
        raise ValueError("--plot-x and --plot-kind are for a plot. Give --plot FILE too.")
    kinds, files = _KINDS[n_files > 1], "several files" if n_files > 1 else "one file"
    if output["drawing"].get("kind", "curves") not in kinds:
        raise ValueError(f"With {files}, --plot-kind is one of {', '.join(kinds)}.")
    if "post_hoc" in output and (n_files < 2 or output["post_hoc"] not in POST_HOC_TESTS):
        raise ValueError(f"--post-hoc is {' or '.join(POST_HOC_TESTS)}, and needs several files.")
    return [*output["paths"], *given(path=output.get("predictions")).values()]


def write_outputs(
    report: tw.Comparison | tw.Ranking,
    comparisons: Mapping[str, tw.Comparison],
    output: Keywords,
    has_test_file: bool,
) -> None:
    if path := output.get("predictions"):
        with atomic_write(path) as file:
            file.write(as_csv(_predictions(comparisons, has_test_file)).encode())
        note(f"Wrote {path}")
    for path in output["paths"]:
        suffix = Path(path).suffix.lower()
        if suffix in PLOT_FORMATS:
            report.write(path, **output["drawing"])
        else:
            is_laid_out = "columns" in output and suffix not in (".csv", ".json")
            table = report.table(output["columns"]) if is_laid_out else report
            table.write(path, **(output["latex"] if suffix == ".tex" else {}))
        note(f"Wrote {path}")


def _predictions(
    comparisons: Mapping[str, tw.Comparison], has_test_file: bool
) -> Iterator[dict[str, object]]:
    """A record for each tested document of each split, with a column for each result."""
    for corpus, comparison in comparisons.items():
        columns = {"label": comparison.best.true_labels}
        columns |= {
            f"{each.scheme} with {each.setting}": each.predictions
            for each in comparison.results
            if not each.failure
        }
        for split, (train, test) in enumerate(comparison.splits):
            cells = {name: list(map(_cell, own[split].tolist())) for name, own in columns.items()}
            for index, row in enumerate((test - len(train) * has_test_file).tolist()):
                place = {"corpus": corpus, "split": split + 1, "record": row + 1}
                yield place | {name: own[index] for name, own in cells.items()}


def _cell(label: object) -> object:
    return "|".join(sorted(map(str, label))) if isinstance(label, set) else label
