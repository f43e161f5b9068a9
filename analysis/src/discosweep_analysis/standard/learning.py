"""The training histories of each system's selected configuration: by epoch, or by cost for an SVM."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from .. import labels
from ..results import Results
from . import curve_layout

MAX_RUNS_PER_SYSTEM = 10  # more curves would overlap too much to read


class HistoryChart(NamedTuple):
    name: str
    x_column: str
    y_column: str
    y_scale: int
    y_label: str


CHARTS = (
    HistoryChart("learning", "epoch", "dev_f1", 100, "Dev F1 (%)"),
    HistoryChart("loss", "epoch", "loss", 1, "Training loss"),
    HistoryChart("learning-by-step", "step", "dev_f1", 100, "Dev F1 (%)"),
    HistoryChart("loss-by-step", "step", "loss", 1, "Training loss"),
    HistoryChart("cost", "cost", "dev_f1", 100, "Dev F1 (%)"),
)


def _read_history(results: Results, job_id: str) -> dict[str, np.ndarray]:
    """Returns the job's history by column. A built-in network's has one row for each epoch, and gets that column."""
    history = {name: values[:] for name, values in results.file.get(f"runs/{job_id}/history", {}).items()}
    if history and not history.keys() & {"epoch", "step", "cost"}:
        history["epoch"] = 1 + np.arange(max(map(len, history.values())))
    return history


def _get_points(chart: HistoryChart, history: dict[str, np.ndarray]) -> np.ndarray | None:
    """Returns (x, y) rows, or None if `history` has none for `chart`. A program may log a metric in only some rows."""
    if not {chart.x_column, chart.y_column} <= history.keys():
        return None
    y = history[chart.y_column]
    points = np.column_stack([history[chart.x_column][: len(y)], chart.y_scale * y])
    points = points[np.isfinite(points).all(axis=1)]
    return points if len(points) else None


def _find_marker_index(chart: HistoryChart, points: np.ndarray, best_epoch: int) -> int:
    """Returns the index of the last point of `best_epoch`, or -1. For an SVM, `best_epoch` counts costs."""
    if chart.x_column == "cost":
        return best_epoch - 1 if best_epoch <= len(points) else -1
    is_best = (np.ceil(points[:, 0]) == best_epoch) & (chart.x_column == "epoch") & (best_epoch > 0)
    return int(np.flatnonzero(is_best)[-1]) if is_best.any() else -1


def _draw_curve(axes: Axes, runs: pd.DataFrame, curve_style: curve_layout.CurveStyle) -> None:
    """Emphasises the first seed, because the best seed would overstate the model. The marker is at `best_epoch`."""
    first_run, *other_runs = runs["points"]
    axes.add_collection(
        LineCollection(other_runs, color=curve_style["color"], linestyle=curve_style["linestyle"], lw=0.4, alpha=0.35)
    )
    marker_indices = [int(runs["marker_index"].iloc[0])] if runs["marker_index"].iloc[0] >= 0 else []
    axes.plot(*first_run.T, markevery=marker_indices, ms=4.5, mec="white", mew=0.4, **curve_style)


def _set_epoch_axis(axes: Axes, _: pd.DataFrame) -> None:
    curve_layout.set_integer_x_axis(axes)


def _set_cost_axis(axes: Axes, _: pd.DataFrame) -> None:
    curve_layout.set_log_x_axis(axes)


def draw_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    best_epochs = results.table("jobs").set_index("id")["best_epoch"]
    runs = results.table("chosen").groupby(["test_set", "system"]).head(MAX_RUNS_PER_SYSTEM).join(best_epochs, on="id")
    histories = {job_id: _read_history(results, job_id) for job_id in runs["id"]}
    for chart in CHARTS:
        points = [_get_points(chart, histories[job_id]) for job_id in runs["id"]]
        table = runs.assign(points=points).dropna(subset="points")
        pairs = zip(table["points"], table["best_epoch"], strict=True)
        table = table.assign(marker_index=[_find_marker_index(chart, *pair) for pair in pairs])
        set_x_axis = _set_cost_axis if chart.x_column == "cost" else _set_epoch_axis
        x_label = chart.x_column.capitalize()
        pages = curve_layout.draw_pages(results, table, _draw_curve, set_x_axis, x_label, chart.y_label)
        yield from labels.assign_file_names(chart.name, pages)
