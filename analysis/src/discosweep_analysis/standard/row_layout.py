"""The layout of figures with one labelled row for each item, in vertically stacked panels, split into pages."""

from collections.abc import Callable, Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import labels
from ..style import COLUMN_WIDTH_INCHES, PAGE_WIDTH_INCHES, add_legend, create_figure

PAGE_HEIGHT_INCHES, ROW_GAP_INCHES, PANEL_GAP_INCHES = 7.5, 0.09, 0.42
MAX_LABEL_FRACTION = 0.42  # of the figure's width

Panel = tuple[str, pd.DataFrame]  # title, rows


def _paginate_panels(table: pd.DataFrame, row_height: float) -> Iterator[list[Panel]]:
    """Yields the panels of each page. A panel that is taller than a page is split."""
    max_row_count = max(1, int((PAGE_HEIGHT_INCHES - PANEL_GAP_INCHES) / row_height))
    page: list[Panel] = []
    page_height = 0.0
    for title, rows in table.groupby("title", sort=False):
        for start in range(0, len(rows), max_row_count):
            panel_rows = rows.iloc[start : start + max_row_count].reset_index(drop=True)
            panel_height = PANEL_GAP_INCHES + row_height * len(panel_rows)
            if page and page_height + panel_height > PAGE_HEIGHT_INCHES:
                yield page
                page, page_height = [], 0.0
            page.append((title, panel_rows))
            page_height += panel_height
    yield page


def draw_pages(
    table: pd.DataFrame,
    draw_panel: Callable[[Axes, pd.DataFrame], None],
    x_label: str,
    sharex: bool = False,
    min_row_height: float = 0,
    has_separators: bool = False,
) -> list[Figure]:
    """Draws `table`, which has each row's `label` and the `title` of its panel.

    `draw_panel` receives the rows of one panel, and draws each at y = its index. With `sharex`, the panels of a page
    have the same x range. `min_row_height` is in inches. With `has_separators`, the grid lines run between the rows.
    """
    fits_column = table["label"].map(labels.measure_width).max() <= 2 * MAX_LABEL_FRACTION * COLUMN_WIDTH_INCHES
    width = COLUMN_WIDTH_INCHES if fits_column else PAGE_WIDTH_INCHES
    label_width = MAX_LABEL_FRACTION * width
    table = table.assign(label=[labels.wrap_text(label, label_width) for label in table["label"]])
    row_height = max(min_row_height, ROW_GAP_INCHES + table["label"].map(labels.measure_height).max())
    x_label = labels.wrap_text(x_label, width - label_width - 0.1)
    figures = []
    for page in _paginate_panels(table, row_height):
        titles = [labels.wrap_text(title, 0.8 * (width - label_width)) for title, _ in page]
        row_counts = [len(rows) for _, rows in page]
        text_height = sum(map(labels.measure_height, [*titles, x_label]))
        gap_height = (PANEL_GAP_INCHES - labels.LINE_HEIGHT_INCHES) * len(page)
        figure = create_figure(width, row_height * sum(row_counts) + (text_height + gap_height) + 0.1)
        grid = figure.subplots(len(page), squeeze=False, height_ratios=row_counts, sharex=sharex)
        for axes, title, (_, rows) in zip(grid.flat, titles, page, strict=True):
            draw_panel(axes, rows)
            axes.set_title(title, loc="left")
            axes.set_yticks(rows.index, rows["label"])
            axes.set_ylim(len(rows) - 0.5, -0.5)
            axes.tick_params(which="both", left=False, labelbottom=True)
            axes.spines["left"].set_visible(False)
            if has_separators:
                axes.set_yticks(rows.index[1:] - 0.5, minor=True)
            axes.grid(axis="y", which="minor" if has_separators else "major")
        grid[-1, 0].set_xlabel(x_label)
        add_legend(figure)
        figures.append(figure)
    return figures
