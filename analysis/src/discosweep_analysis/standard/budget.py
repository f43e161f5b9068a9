"""The expected maximum dev F1 as a function of the number of training runs."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import labels
from ..results import Results
from . import curve_layout

MIN_RUNS_FOR_LOG_AXIS = 40


def _draw_curve(axes: Axes, points: pd.DataFrame, curve_style: curve_layout.CurveStyle) -> None:
    marker_spacing = 0.2 if len(points) > 5 else None
    axes.plot(points["runs"], 100 * points["dev_f1"], markevery=marker_spacing, mfc="none", mew=0.8, **curve_style)


def _set_x_axis(axes: Axes, points: pd.DataFrame) -> None:
    if points["runs"].max() >= MIN_RUNS_FOR_LOG_AXIS:
        curve_layout.set_log_x_axis(axes)
    else:
        curve_layout.set_integer_x_axis(axes)


def draw_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    table = results.table("budget")
    if table.empty or table["runs"].max() == 1:
        return
    x_label = "Training runs per fold" if results.table("test_sets")["folds"].all() else "Training runs"
    pages = curve_layout.draw_pages(results, table, _draw_curve, _set_x_axis, x_label, "Expected best dev F1 (%)")
    yield from labels.assign_file_names("budget", pages)
