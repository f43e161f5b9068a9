"""The test score of every seed, with the stored mean and the trivial baselines."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import labels
from ..results import Results
from ..style import COLOURS, GREY
from . import row_layout

MAX_JITTER = 0.27  # vertical, in rows, so that equal scores do not overlap
MAX_SEEDS_FOR_LARGE_MARKERS = 30
LARGE_MARKER_STYLE: dict[str, Any] = {"ms": 3, "mew": 0.6, "mfc": "none"}
SMALL_MARKER_STYLE: dict[str, Any] = {"ms": 1.5, "mew": 0, "alpha": 0.5}


def draw_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    score_column = results.get_score_column()
    scores = results.table("scores").groupby(["test_set", "system"])[score_column]
    marker_style = LARGE_MARKER_STYLE if scores.size().max() <= MAX_SEEDS_FOR_LARGE_MARKERS else SMALL_MARKER_STYLE
    baselines = results.table("baselines")

    def draw_panel(axes: Axes, systems: pd.DataFrame) -> None:
        test_set = systems["test_set"].iloc[0]
        scores_by_row = [scores.get_group((test_set, system)) for system in systems["system"]]
        y = [
            row_index + np.linspace(-MAX_JITTER, MAX_JITTER, len(seed_scores) + 2)[1:-1]
            for row_index, seed_scores in enumerate(scores_by_row)
        ]
        x = 100 * np.concatenate(scores_by_row)
        axes.plot(x, np.concatenate(y), "o", color=COLOURS[0], label="seed", **marker_style)
        axes.plot(100 * systems[score_column], systems.index, "|", ms=10, mew=1.1, color="black", label="mean")
        for baseline in baselines[baselines["test_set"] == test_set].itertuples():
            line_style = ":" if baseline.baseline == "random" else "--"
            score = 100 * getattr(baseline, score_column)
            axes.axvline(score, color=GREY, linestyle=line_style, lw=0.8, zorder=1, label=baseline.baseline)

    systems = results.table("systems").query("seeds > 0")
    suffixes = np.where(systems["missing"] == "", "", "*")
    titles = [labels.format_test_set(name, labels.ALL_CLASSES_TITLES[score_column]) for name in systems["test_set"]]
    table = systems.assign(title=titles, label=systems["system"] + suffixes)
    x_label = f"Test {labels.SCORE_NAMES[score_column]} (%)" + ("; * missing seeds" if "*" in suffixes else "")
    return labels.assign_file_names("seeds", row_layout.draw_pages(table, draw_panel, x_label))
