"""Test F1 as a function of each numeric axis of the sweep."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from .. import labels
from ..results import Results
from . import curve_layout

MAX_EXPLICIT_TICKS = 5
CURVE_OFFSET_INCHES = 0.03  # horizontal, so that the error bars of different curves do not overlap


def _draw_curve(axes: Axes, points: pd.DataFrame, curve_style: curve_layout.CurveStyle) -> None:
    error_bars = axes.errorbar(
        points["value"], 100 * points["f1"], 100 * points["f1_sd"], elinewidth=0.6, **curve_style
    )
    error_bars.lines[0].set_label(curve_style["label"])


def _set_x_axis(axes: Axes, points: pd.DataFrame) -> None:
    values = points["value"].unique()
    has_tick_per_value = len(values) <= MAX_EXPLICIT_TICKS
    min_ratio_for_log_axis = 4 if has_tick_per_value else 16
    if 0 < min_ratio_for_log_axis * values.min() <= values.max():
        curve_layout.set_log_x_axis(axes)
    elif (values % 1 == 0).all():
        curve_layout.set_integer_x_axis(axes)
    axes.margins(x=0.12)
    for i, error_bars in enumerate(axes.containers):
        offset_inches = CURVE_OFFSET_INCHES * (i - (len(axes.containers) - 1) / 2)
        translation = ScaledTranslation(offset_inches, 0, axes.figure.dpi_scale_trans)
        for artist in error_bars.get_children():
            artist.set_transform(axes.transData + translation)
    if has_tick_per_value:
        axes.set_xticks(values, [f"{value:g}" for value in values])


def draw_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    for table_name, file_prefix in (("dimensions", "dimension"), ("curves", "curve")):
        table = results.table(table_name)
        if table.empty:
            continue
        for setting, points in table.groupby("setting", sort=False):
            pages = curve_layout.draw_pages(
                results, points, _draw_curve, _set_x_axis, setting, "Test F1 (%), mean ± sd"
            )
            yield from labels.assign_file_names(f"{file_prefix}-{setting}", pages)
