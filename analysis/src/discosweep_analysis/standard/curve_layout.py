"""The layout of figures with one curve for each system and one panel for each test set, split into pages."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle, product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from .. import labels
from ..results import Results
from ..style import COLOURS, COLUMN_WIDTH_INCHES, LINE_STYLES, MARKERS, PAGE_WIDTH_INCHES, add_legend, create_figure

MAX_PANELS_PER_PAGE, MAX_PANELS_PER_ROW = 12, 4
MAX_CURVES_PER_PANEL = len(COLOURS)
MAX_LEGEND_LABEL_INCHES = 0.8 * COLUMN_WIDTH_INCHES

CurveStyle = dict[str, Any]  # keyword arguments of Axes.plot


def split_evenly(names: Sequence[str], max_chunk_size: int) -> list[Sequence[str]]:
    """Splits `names` into the minimum number of chunks, of similar sizes."""
    chunk_size = math.ceil(len(names) / math.ceil(len(names) / max_chunk_size))
    return [names[start : start + chunk_size] for start in range(0, len(names), chunk_size)]


def assign_styles(page_systems: Sequence[str], all_systems: list[str]) -> dict[str, CurveStyle]:
    """Returns the style of each system. It is the same in every figure if there are enough styles for `all_systems`."""
    has_global_styles = len(all_systems) <= MAX_CURVES_PER_PANEL and set(page_systems) <= set(all_systems)
    systems = all_systems if has_global_styles else page_systems
    return {
        system: {
            "color": colour,
            "marker": marker,
            "linestyle": line_style,
            "label": labels.wrap_text(system, MAX_LEGEND_LABEL_INCHES),
        }
        for system, colour, marker, line_style in zip(systems, COLOURS, MARKERS, cycle(LINE_STYLES))
    }


def _create_grid(panel_count: int) -> tuple[Figure, list[Axes], int]:
    """Returns a figure, its panels in row-major order, and the number of columns."""
    row_count = math.ceil(panel_count / MAX_PANELS_PER_ROW)
    column_count = math.ceil(panel_count / row_count)
    width = COLUMN_WIDTH_INCHES if column_count <= 2 else PAGE_WIDTH_INCHES
    figure = create_figure(width, 0.25 + (1.75 if column_count == 1 else 1.55) * row_count)
    return figure, [figure.add_subplot(row_count, column_count, i + 1) for i in range(panel_count)], column_count


def draw_pages(
    results: Results,
    table: pd.DataFrame,
    draw_curve: Callable[[Axes, pd.DataFrame, CurveStyle], None],
    set_x_axis: Callable[[Axes, pd.DataFrame], None],
    x_label: str,
    y_label: str,
) -> list[Figure]:
    """Draws `table`, which has the columns `system` and `test_set`.

    `draw_curve` receives the rows of one system on one test set. `set_x_axis` then receives all rows of the panel.
    """
    if table.empty:
        return []
    test_set_chunks = split_evenly(list(table["test_set"].unique()), MAX_PANELS_PER_PAGE)
    system_chunks = split_evenly(list(table["system"].unique()), MAX_CURVES_PER_PANEL)
    all_systems = list(results.table("systems")["system"].unique())
    figures = []
    for page_test_sets, page_systems in product(test_set_chunks, system_chunks):
        page_rows = table[table["test_set"].isin(page_test_sets) & table["system"].isin(page_systems)]
        if page_rows.empty:
            continue
        panels, styles = page_rows.groupby("test_set", sort=False), assign_styles(page_systems, all_systems)
        figure, grid, column_count = _create_grid(len(panels))
        panel_width = figure.get_figwidth() / column_count - 0.25
        for i, (axes, (test_set, panel_rows)) in enumerate(zip(grid, panels, strict=True)):
            for system, curve_rows in panel_rows.groupby("system", sort=False):
                draw_curve(axes, curve_rows, styles[system])
            set_x_axis(axes, panel_rows)
            axes.set_title(labels.wrap_text(labels.format_test_set(test_set), 0.8 * panel_width))
            axes.set_xlabel(labels.wrap_text(x_label, panel_width) if i + column_count >= len(grid) else "")
            axes.set_ylabel(y_label if i % column_count == 0 else "")
            axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            axes.grid(axis="y")
        add_legend(figure)
        figures.append(figure)
    return figures


def set_integer_x_axis(axes: Axes) -> None:
    """Restricts the x ticks of `axes` to integers."""
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def set_log_x_axis(axes: Axes) -> None:
    """Makes the x axis logarithmic, with decimal labels. The default labels use mathtext, which the style disables."""
    axes.set_xscale("log")
    x_min, x_max = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if x_max < 100 * x_min else (1,), numticks=5))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}")
