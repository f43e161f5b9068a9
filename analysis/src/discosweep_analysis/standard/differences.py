"""The difference, confidence interval and verdict of each comparison, with one figure for each family of tests."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import labels
from ..results import Results
from ..style import COLOURS, GREY
from . import row_layout

VERDICT_STYLES = {  # marker, colour, fill colour
    "better": (">", COLOURS[0], COLOURS[0]),
    "worse": ("<", COLOURS[1], COLOURS[1]),
    "equivalent": ("s", "black", "black"),
    "undecided": ("o", GREY, "white"),
}


def _format_title(test: pd.Series, score_column: str) -> str:
    if test["class"]:
        return f"{test['class']} in {labels.format_test_set(test['test_set'], 'all classes')}"
    return labels.format_test_set(test["test_set"], labels.ALL_CLASSES_TITLES[score_column])


def draw_figures(results: Results, max_family_size: float = math.inf) -> Iterator[tuple[str, Figure]]:
    """Draws each family that has at most `max_family_size` comparisons."""
    tests, study = results.table("tests"), results.table("study").iloc[0]
    if tests.empty:
        return

    def draw_panel(axes: Axes, comparisons: pd.DataFrame) -> None:
        axes.axvline(0, color="black", lw=0.6, zorder=1)
        for verdict, (marker, colour, fill_colour) in VERDICT_STYLES.items():
            if len(rows := comparisons[comparisons["verdict"] == verdict]):
                axes.hlines(rows.index, 100 * rows["low"], 100 * rows["high"], color=colour, lw=1.1)
                axes.plot(100 * rows["difference"], rows.index, marker, color=colour, mfc=fill_colour, label=verdict)
        if (margin := 100 * study["margin"]) > 0:
            axes.axvspan(-margin, margin, color="0.88", lw=0, zorder=0, label=f"margin, ±{margin:g}")
        axes.use_sticky_edges = False

    for family, family_tests in tests.groupby("family", sort=False):
        # Some tests have no interval, so the intervals always come from two_way. A contrast has no two_way row.
        table = family_tests[family_tests["test"] == "two_way"].reset_index(drop=True)
        if table.empty or len(table) > max_family_size:
            continue
        score_column = "f1" if (table["class"] != "").all() else results.get_score_column()
        x_label = f"Points of test {labels.SCORE_NAMES[score_column]}, {100 * (1 - study['alpha']):g}% interval"
        # The verdicts come from the sweep's test, if that applies to the family.
        if study["test"] != "two_way" and len(
            verdicts := family_tests[family_tests["test"] == study["test"]]["verdict"]
        ):
            table["verdict"] = verdicts.to_numpy()
            x_label += f" by two_way; verdicts by {study['test']}"
        table["title"] = [_format_title(test, score_column) for _, test in table.iterrows()]
        table["label"] = table["a_system"] + " − " + table["b_system"]
        if "slice" in table and (is_slice := table["slice"] != "").any():
            table.loc[is_slice, "title"] += ", " + table["label"]
            table.loc[is_slice, "label"] = table["slice"]
        name = "differences" if family == "models" else f"differences-{family}"
        yield from labels.assign_file_names(name, row_layout.draw_pages(table, draw_panel, x_label, sharex=True))
