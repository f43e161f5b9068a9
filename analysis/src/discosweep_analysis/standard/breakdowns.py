"""Each system's test score by class, by slice and by corpus."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from .. import labels
from ..display_names import TRANSFER_SEPARATOR
from ..results import Results
from . import curve_layout, matrix_layout, row_layout

MAX_SYSTEMS_FOR_MARKERS = 5  # more systems are drawn as a heat map
MARKER_SPACING_INCHES = 0.06


def _draw_marker_pages(results: Results, table: pd.DataFrame, score_label: str) -> list[Figure]:
    systems = list(table["system"].unique())
    styles = curve_layout.assign_styles(systems, list(results.table("systems")["system"].unique()))
    y_offsets = dict(zip(systems, np.linspace(-0.45, 0.45, len(systems) + 2)[1:-1], strict=True))

    def draw_panel(axes: Axes, rows: pd.DataFrame) -> None:
        points = rows[["title", "name"]].reset_index(names="y").merge(table, on=["title", "name"])
        for system, system_points in points.groupby("system", sort=False):
            y, mean, sd = system_points["y"] + y_offsets[system], system_points["mean"], system_points["sd"]
            axes.hlines(y, mean - sd, mean + sd, color=styles[system]["color"], lw=0.7)
            marker_style: curve_layout.CurveStyle = styles[system] | {"linestyle": "none", "ms": 3}
            axes.plot(mean, y, **marker_style)

    rows = table.drop_duplicates(["title", "name"])
    return row_layout.draw_pages(
        rows.assign(label=rows["name"]),
        draw_panel,
        score_label,
        min_row_height=MARKER_SPACING_INCHES * (len(systems) + 1),
        has_separators=True,
    )


def _draw_matrix_pages(table: pd.DataFrame, score_label: str) -> list[Figure]:
    sd_texts = table["sd"].map(lambda sd: "" if np.isnan(sd) else f"\n±{sd:.1f}")
    mean_texts = table["mean"].map(lambda mean: "–" if np.isnan(mean) else f"{mean:.1f}")
    cells = table.assign(row=table["system"], column=table["name"], value=table["mean"], text=mean_texts + sd_texts)
    pages = []
    for title, matrix in cells.groupby("title", sort=False):
        norm = Normalize(matrix["value"].min(), matrix["value"].max())
        pages += matrix_layout.draw_pages(matrix, matrix_layout.MatrixLabels(title, score_label), norm)
    return pages


def _draw_breakdown(
    results: Results, figure_name: str, table: pd.DataFrame, score_column: str
) -> Iterator[tuple[str, Figure]]:
    """Draws `table`, which has the `title` of a panel, the `name` of a subset, `system`, and the score with its sd."""
    table = table.assign(mean=100 * table[score_column], sd=100 * table[f"{score_column}_sd"])
    score_label = f"Test {labels.SCORE_NAMES[score_column]} (%), mean ± sd"
    if table["system"].nunique() <= MAX_SYSTEMS_FOR_MARKERS:
        return labels.assign_file_names(figure_name, _draw_marker_pages(results, table, score_label))
    return labels.assign_file_names(figure_name, _draw_matrix_pages(table, score_label))


def _read_corpus_scores(results: Results) -> pd.DataFrame:
    """Returns the scores on each relation that has several corpora, followed by the stored means over corpora."""
    systems = results.table("systems").query("seeds > 0")
    if "corpus" not in systems:
        return pd.DataFrame()
    systems = systems[(systems["corpus"] != "") & (systems.groupby("relation")["test_set"].transform("nunique") > 1)]
    pooled = results.table("pooled")
    table = systems if pooled.empty else pd.concat([systems, pooled.query("seeds > 0")], ignore_index=True)
    names = [
        corpus if corpus == test_corpus else corpus + TRANSFER_SEPARATOR + test_corpus
        for corpus, test_corpus in zip(table["corpus"], table["test_corpus"], strict=True)
    ]
    relations = [test_set.removesuffix(f": {name}") for test_set, name in zip(table["test_set"], names, strict=True)]
    return table.assign(name=names, relation=relations)


def draw_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    score_column = results.get_score_column()
    all_classes_title = labels.ALL_CLASSES_TITLES[score_column]
    if not (table := results.table("classes")).empty:
        titles = [labels.format_test_set(test_set, "All classes") for test_set in table["test_set"]]
        yield from _draw_breakdown(results, "classes", table.assign(title=titles, name=table["class"]), "f1")
    if not (table := results.table("slices")).empty:
        titles = [labels.format_test_set(test_set, all_classes_title) for test_set in table["test_set"]]
        names = table["slice"] + " (" + table["pairs"].astype("str") + " pairs)"
        yield from _draw_breakdown(results, "slices", table.assign(title=titles, name=names), score_column)
    if not (table := _read_corpus_scores(results)).empty:
        titles = [labels.format_test_set(relation, all_classes_title) for relation in table["relation"]]
        yield from _draw_breakdown(results, "corpora", table.assign(title=titles), score_column)
