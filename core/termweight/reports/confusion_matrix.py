"""A confusion matrix that stays legible with many classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from termweight._support.arrays import Array
from termweight.reports.figures import AS_TEXT, CHARACTER_WIDTH, GRID, INK, Figure, new_figure
from termweight.reports.tables import visible

_MOST_CLASSES = 100
_LONGEST_NAME = 40


def draw_confusions(counts: Any, support: Array, classes: Sequence[str]) -> Figure:
    """`counts` is sparse, (true, predicted). `support` is each class's number of documents."""
    counts = sp.csr_array(counts)
    n_errors = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-n_errors, kind="stable")[:_MOST_CLASSES])
    cells = counts[shown][:, shown].toarray()
    shares = np.minimum(cells / np.maximum(support[shown], 1)[:, None], 1)
    order = _confused_together(shares) if len(shown) > 10 else np.arange(len(shown))
    cells, shares, size = cells[np.ix_(order, order)], shares[np.ix_(order, order)], len(order)
    names = [_shortened(visible(classes[k])) for k in shown[order]]

    # The figure grows with the classes, so that names and counts keep their size.
    cell = max(0.02 + 0.05 * len(str(cells.max())), 0.15, min(0.5, 3 / size))
    side = size * cell + CHARACTER_WIDTH * max(map(len, names)) + 0.6
    figure = new_figure(side + 0.8, side + 0.2)
    axes = figure.add_subplot()
    # The square root keeps a few errors visible beside a full diagonal.
    colours = np.ma.masked_equal(np.sqrt(shares), 0)
    mesh = axes.pcolormesh(colours, cmap="Blues", vmin=0, vmax=1, edgecolors=GRID, linewidth=0.3)
    for row, column in zip(*cells.nonzero(), strict=True):
        axes.text(
            column + 0.5,
            row + 0.55,
            str(cells[row, column]),
            ha="center",
            va="center",
            color="white" if colours[row, column] > 0.6 else INK,
            fontsize=6 if cell < 0.3 else 8,
            in_layout=False,
        )
    axes.set_xticks(np.arange(size) + 0.5, names, rotation=90, **AS_TEXT)
    axes.set_yticks(np.arange(size) + 0.5, names, **AS_TEXT)
    axes.tick_params(length=0)
    axes.set(xlabel="Predicted", ylabel="Label", ylim=(size, 0), aspect="equal")
    if size < len(classes):
        axes.set_title(f"The {size} most confused of {len(classes):,} classes")
    bar = figure.colorbar(mesh, shrink=min(0.8, 3 / side), fraction=0.5 / side, pad=0.1 / side)
    ticks = [0, 1, 5, 25, 50, 100]
    bar.set_ticks(
        [each**0.5 / 10 for each in ticks], labels=[f"{each}%" for each in ticks], **AS_TEXT
    )
    bar.set_label("Share of the label's documents", **AS_TEXT)
    return figure


def _confused_together(shares: Array) -> Array:
    """An order that puts classes which are taken for each other side by side."""
    distances = 1 - (shares + shares.T) / 2
    return np.asarray(leaves_list(linkage(squareform(distances, checks=False), "average")))


def _shortened(name: str) -> str:
    """Long names, such as addresses, often differ only at their ends."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
