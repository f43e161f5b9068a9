"""A heat map of the attention over frame pairs, from the JSON or CSV output of `discosweep explain R.h5 pair`."""

import argparse
import csv
import io
import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from . import labels
from .results import BadInput
from .style import COLOUR_MAP, COLOURS, COLUMN_WIDTH_INCHES, create_figure

CELL_SIZE_INCHES = 0.3
MAX_ARGUMENT_FRAMES = 60
MAX_ANNOTATED_FRAMES = 20  # with more frames in an argument, the cells are halved and show no numbers
WEIGHT_SUM_TOLERANCE = 1e-3
INPUT_HINT = "create it with: discosweep explain R.h5 pair --id ID --format json"


@dataclass(frozen=True)
class AttentionCell:
    """The attention weight of one frame of Arg1 (the row) and one frame of Arg2 (the column)."""

    row_index: int
    column_index: int
    frame1: str
    frame2: str
    weight: float
    links: str  # the FrameNet relations between the two frames; "" if there are none


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="EXPLAINED", help="a .json or .csv file")


def _read_explanation(path: Path) -> tuple[list[str], dict[str, list[AttentionCell]]]:
    """Returns the texts of the two arguments, and the cells of each relation."""
    cells_by_relation = defaultdict(list)
    try:
        content = path.read_text(encoding="utf-8-sig")
        if content.lstrip().startswith("{"):
            report = json.loads(content)
            argument_texts, rows = report["pair"], report["cells"]
        else:
            table = list(csv.DictReader(io.StringIO(content)))
            argument_texts = [row["text"] for row in table if row["table"] == "pair"]
            rows = [row for row in table if row["table"] == "cells"]
        for row in rows:
            indices = int(row["place1"]) - 1, int(row["place2"]) - 1
            cells_by_relation[row["relation"]].append(
                AttentionCell(*indices, row["frame1"], row["frame2"], float(row["weight"]), row["links"])
            )
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; {INPUT_HINT}") from error
    except (ValueError, KeyError, TypeError, csv.Error):
        cells_by_relation.clear()
    if not cells_by_relation:
        raise BadInput(f"{path}: the file contains no attention weights of a pair; {INPUT_HINT}")
    return argument_texts, cells_by_relation


def _validate_cells(path: Path, cells: list[AttentionCell]) -> None:
    """Raises BadInput unless `cells` form a complete matrix that is small enough to draw."""
    row_count = 1 + max(cell.row_index for cell in cells)
    column_count = 1 + max(cell.column_index for cell in cells)
    weight_sum = sum(cell.weight for cell in cells)
    if len(cells) != row_count * column_count or not abs(weight_sum - 1) < WEIGHT_SUM_TOLERANCE:
        raise BadInput(f"{path}: some frame pairs are missing; run `discosweep explain` again without --top")
    if (frame_count := max(row_count, column_count)) > MAX_ARGUMENT_FRAMES:
        raise BadInput(
            f"{path}: an argument has {frame_count} frames, and the limit is {MAX_ARGUMENT_FRAMES}; use a shorter pair"
        )


def _draw_heat_map(relation: str, argument_texts: list[str], cells: list[AttentionCell]) -> Figure:
    row_frames = [name for _, name in sorted({(cell.row_index, cell.frame1) for cell in cells})]
    column_frames = [name for _, name in sorted({(cell.column_index, cell.frame2) for cell in cells})]
    weights = np.zeros((len(row_frames), len(column_frames)))
    for cell in cells:
        weights[cell.row_index, cell.column_index] = cell.weight

    is_annotated = max(weights.shape) <= MAX_ANNOTATED_FRAMES
    cell_size = CELL_SIZE_INCHES if is_annotated else CELL_SIZE_INCHES / 2
    row_label_width = max(map(labels.measure_width, row_frames))
    column_label_width = max(map(labels.measure_width, column_frames))
    width = max(COLUMN_WIDTH_INCHES, cell_size * len(column_frames) + row_label_width + 1.1)
    title_lines = [line for text in argument_texts for line in textwrap.wrap(text, int(17 * width), max_lines=4)]
    title_lines += dict.fromkeys(
        f"Boxed: {cell.frame1} and {cell.frame2}, {cell.links}" for cell in cells if cell.links
    )
    height = max(cell_size * len(row_frames), 1) + 0.75 * column_label_width + 0.13 * len(title_lines) + 0.7
    figure = create_figure(width, height)
    figure.suptitle("\n".join(title_lines), x=0.01, ha="left")
    axes = figure.add_subplot(title=f"Attention for {relation}", xlabel="Frames of Arg2", ylabel="Frames of Arg1")
    # The scale extends to at least twice the uniform weight, so that near-uniform attention also looks uniform.
    scale_max = min(max(weights.max(), 2 / weights.size), 1)
    image = axes.imshow(100 * weights, cmap=COLOUR_MAP, vmin=0, vmax=100 * scale_max, aspect="auto")
    axes.set_yticks(range(len(row_frames)), row_frames)
    axes.set_xticks(range(len(column_frames)), column_frames, rotation=45, ha="right", rotation_mode="anchor")
    axes.spines[:].set_visible(False)
    for cell in cells:
        x, y = cell.column_index, cell.row_index
        if is_annotated:
            colour = "white" if cell.weight > 0.6 * scale_max else "black"
            axes.text(x, y, f"{100 * cell.weight:.1f}", ha="center", va="center", color=colour, size=6)
        if cell.links:
            corner = x - 0.5, y - 0.5
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=COLOURS[1], linewidth=1.2, clip_on=False))
    colour_bar = figure.colorbar(image, label="Weight, % (line: uniform)")
    colour_bar.ax.axhline(100 / weights.size, color="black", linewidth=0.8)
    return figure


def draw_figures(arguments: argparse.Namespace) -> Iterator[tuple[str, Figure]]:
    argument_texts, cells_by_relation = _read_explanation(arguments.input)
    for cells in cells_by_relation.values():
        _validate_cells(arguments.input, cells)
    for relation, cells in cells_by_relation.items():
        safe_relation = "".join(character if character.isalnum() else "_" for character in relation)
        yield f"attention-{safe_relation}", _draw_heat_map(relation, argument_texts, cells)
