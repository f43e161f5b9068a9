"""The layout of heat maps with a number in each cell, split into pages."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from .. import labels
from ..style import COLOUR_MAP, COLUMN_WIDTH_INCHES, PAGE_WIDTH_INCHES, create_figure
from .curve_layout import split_evenly

MAX_ROW_LABEL_INCHES, MAX_COLUMN_LABEL_INCHES = 1.45, 1.1
MAX_GRID_HEIGHT_INCHES = 6.3
CELL_PADDING_INCHES, MIN_TEXT_WIDTH_INCHES = 0.06, 0.16
MIN_LINE_FILL = 0.6  # the fraction of a wrapped line that is assumed to contain text
AXIS_LABEL_INCHES, COLOUR_BAR_INCHES = 0.3, 0.6  # including their padding
CELL_FONT_SCALE = 0.85
MIN_INTENSITY_FOR_WHITE_TEXT = 0.62


class MatrixLabels(NamedTuple):
    title: str
    colour: str
    x: str = ""
    y: str = ""


def _draw_cells(axes: Axes, values: pd.DataFrame, texts: pd.DataFrame, norm: Normalize, colour_label: str) -> None:
    mesh = axes.pcolormesh(values.to_numpy(float), cmap=COLOUR_MAP, norm=norm, edgecolors="white", linewidth=0.5)
    colour_bar = axes.figure.colorbar(mesh, ax=axes, label=colour_label, fraction=0.04, pad=0.02, aspect=30)
    colour_bar.outline.set_visible(False)
    for (row_index, column_index), text in np.ndenumerate(texts.to_numpy()):
        is_dark = norm(values.iat[row_index, column_index]) >= MIN_INTENSITY_FOR_WHITE_TEXT
        if text:
            axes.text(
                column_index + 0.5,
                row_index + 0.5,
                text,
                ha="center",
                va="center_baseline",
                in_layout=False,
                color="white" if is_dark else "black",
                fontsize=CELL_FONT_SCALE * rcParams["font.size"],
            )


def _draw_page(
    values: pd.DataFrame, texts: pd.DataFrame, norm: Normalize, text: MatrixLabels, cell_size: tuple[float, float]
) -> Figure:
    row_labels = [labels.wrap_text(name, MAX_ROW_LABEL_INCHES) for name in values.index]
    row_count, column_count = values.shape
    margin_width = max(map(labels.measure_width, row_labels)) + AXIS_LABEL_INCHES + COLOUR_BAR_INCHES
    fits_column = margin_width + column_count * cell_size[0] <= COLUMN_WIDTH_INCHES
    width = COLUMN_WIDTH_INCHES if fits_column else PAGE_WIDTH_INCHES
    cell_width = (width - margin_width) / column_count
    # The lines of a vertical label must fit in its column, although wrapping leaves them partly empty.
    max_line_count = max(1, int(cell_width / labels.LINE_HEIGHT_INCHES))
    column_labels = [
        labels.wrap_text(
            name, max(MAX_COLUMN_LABEL_INCHES, labels.measure_width(name) / (MIN_LINE_FILL * max_line_count))
        )
        for name in values.columns
    ]
    label_width = max(map(labels.measure_width, column_labels))
    is_vertical = label_width > cell_width - CELL_PADDING_INCHES
    label_height = label_width if is_vertical else max(map(labels.measure_height, column_labels))
    title = labels.wrap_text(text.title, 0.85 * (width - margin_width))
    grid_height = max(row_count * cell_size[1], labels.measure_width(text.colour))
    figure = create_figure(width, grid_height + label_height + labels.measure_height(title) + AXIS_LABEL_INCHES + 0.1)
    axes = figure.add_subplot()
    _draw_cells(axes, values, texts, norm, text.colour)
    axes.set_xticks(np.arange(column_count) + 0.5, column_labels, rotation=90 if is_vertical else 0)
    axes.set_yticks(np.arange(row_count) + 0.5, row_labels)
    axes.set(xlabel=text.x, ylabel=text.y, ylim=(row_count, 0))
    axes.set_title(title, loc="left")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def draw_pages(cells: pd.DataFrame, text: MatrixLabels, norm: Normalize) -> list[Figure]:
    """Draws `cells`, which has the names `row` and `column`, the `value` that `norm` maps to a colour, and `text`."""
    row_names, column_names = list(cells["row"].unique()), list(cells["column"].unique())
    values, texts = (cells.pivot(index="row", columns="column", values=name) for name in ("value", "text"))
    row_labels = [labels.wrap_text(name, MAX_ROW_LABEL_INCHES) for name in row_names]
    cell_width = (
        max(MIN_TEXT_WIDTH_INCHES, CELL_FONT_SCALE * cells["text"].map(labels.measure_width).max())
        + CELL_PADDING_INCHES
    )
    cell_height = max(map(labels.measure_height, [*row_labels, *cells["text"]])) + CELL_PADDING_INCHES
    max_grid_width = PAGE_WIDTH_INCHES - max(map(labels.measure_width, row_labels))
    max_grid_width -= AXIS_LABEL_INCHES + COLOUR_BAR_INCHES
    row_chunks = split_evenly(row_names, max(1, int(MAX_GRID_HEIGHT_INCHES / cell_height)))
    column_chunks = split_evenly(column_names, int(max_grid_width / cell_width))
    return [
        _draw_page(
            values.loc[rows, columns], texts.loc[rows, columns].fillna("–"), norm, text, (cell_width, cell_height)
        )
        for rows, columns in product(row_chunks, column_chunks)
    ]
