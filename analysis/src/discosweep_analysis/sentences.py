"""A PCA of sentence vectors, for the centroid and the autoencoder, from the output of `discosweep embed`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .results import BadInput
from .style import COLOURS, JAPANESE_FONTS, PAGE_WIDTH_INCHES, create_figure

METHOD_TITLES = {"centroid": "Centroid of the word vectors", "rae": "Recursive autoencoder"}
COLUMN_TYPES = {
    "sentence": "str",
    "method": "str",
    "pc1": "float",
    "pc2": "float",
    "share1": "float",
    "share2": "float",
}
MAX_SENTENCES = 60
MAX_LEGEND_CHARACTERS = 24
# As a fraction of the panel's range. A label is offset away from the mean of the points within this radius.
NEIGHBOUR_RADIUS = 0.1
INPUT_HINT = "specify the output of `discosweep embed`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="POINTS.tsv")


def _read_points(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, sep="\t", usecols=list(COLUMN_TYPES), keep_default_na=False, dtype=str)
        points = table.astype(COLUMN_TYPES)
    except (OSError, ValueError) as error:
        raise BadInput(f"{path}: {error}; {INPUT_HINT}") from None
    if set(points["method"]) != set(METHOD_TITLES):
        raise BadInput(f'{path}: the values of column "method" must be {" and ".join(METHOD_TITLES)}; {INPUT_HINT}')
    if (sentence_count := points["sentence"].nunique()) > MAX_SENTENCES:
        raise BadInput(
            f"{path}: {sentence_count} sentences exceed the limit of {MAX_SENTENCES} labels in one figure; "
            "embed fewer sentences"
        )
    return points


def _draw_panel(axes: Axes, points: pd.DataFrame, sentence_numbers: dict[str, int]) -> None:
    """Plots one method's `points`. Sentences at the same position share a label, such as "1 = 2"."""
    positions = points[["pc1", "pc2"]].to_numpy()
    axes.scatter(positions[:, 0], positions[:, 1], s=14, color=COLOURS[0])
    numbers_by_position: dict[tuple[float, float], list[str]] = {}
    for (x, y), sentence in zip(positions, points["sentence"], strict=True):
        numbers_by_position.setdefault((x, y), []).append(str(sentence_numbers[sentence]))
    unique_positions = np.array(list(numbers_by_position))
    radius = NEIGHBOUR_RADIUS * np.ptp(unique_positions, axis=0).max()
    for position, numbers in numbers_by_position.items():
        neighbours = unique_positions[np.linalg.norm(unique_positions - position, axis=1) <= radius]
        x, y = position - neighbours.mean(axis=0)
        angle = np.arctan2(y, x)
        offset = np.cos(angle) * (4 + 3.5 * (2 * len(numbers) - 1)), np.sin(angle) * 7
        label = " = ".join(numbers)
        axes.annotate(label, position, xytext=offset, textcoords="offset points", ha="center", va="center")
    axes.set_xlabel(f"first component ({points['share1'].iloc[0]:.0%} of the variance)")
    axes.set_ylabel(f"second component ({points['share2'].iloc[0]:.0%})")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.15)


def draw_figures(arguments: argparse.Namespace) -> Iterator[tuple[str, Figure]]:
    points = _read_points(arguments.input)
    if not set(JAPANESE_FONTS.values()) & set(rcParams["font.family"]):
        raise BadInput("no Japanese TrueType font is installed; install one (Debian: fonts-ipaexfont-gothic)")
    sentence_numbers = {sentence: number for number, sentence in enumerate(points["sentence"].unique(), 1)}
    legend_lines = [
        f"{number}  {sentence[:MAX_LEGEND_CHARACTERS]}{'…' * (len(sentence) > MAX_LEGEND_CHARACTERS)}"
        for sentence, number in sentence_numbers.items()
    ]
    legend_row_count = (len(legend_lines) + 1) // 2
    heights = [2.6, 0.15 * legend_row_count]
    figure = create_figure(PAGE_WIDTH_INCHES, sum(heights) + 0.4)
    panels, legends = figure.subplots(2, 2, height_ratios=heights)
    for column_index, (method, title) in enumerate(METHOD_TITLES.items()):
        _draw_panel(panels[column_index], points[points["method"] == method], sentence_numbers)
        panels[column_index].set_title(title)
        column_lines = legend_lines[column_index * legend_row_count :][:legend_row_count]
        legends[column_index].set_axis_off()
        legends[column_index].text(0, 1, "\n".join(column_lines), va="top", linespacing=1.4)
    yield "sentences", figure
