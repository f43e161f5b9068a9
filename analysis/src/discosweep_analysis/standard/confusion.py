"""The confusion matrices of the systems that are best on dev."""

from collections.abc import Iterator

from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from .. import labels
from ..results import Results
from . import matrix_layout

DEFAULT_SYSTEM_COUNT = 3


def _format_count(pair_count: float) -> str:
    """Formats a mean over seeds, without showing a rare confusion as 0."""
    if pair_count == 0:
        return ""
    if pair_count < 0.1:
        return "<0.1"
    return f"{round(pair_count, 1 if pair_count < 10 else None):g}"


def draw_figures(results: Results, system_count: int = DEFAULT_SYSTEM_COUNT) -> Iterator[tuple[str, Figure]]:
    """Draws the matrices of up to `system_count` systems on each test set."""
    confusion, systems = results.table("confusion"), results.table("systems")
    if confusion.empty:
        return
    matrices = confusion.groupby(["test_set", "system"])
    dev_column = f"dev_{results.get_score_column()}"
    pages = []
    for test_set, candidates in systems.query("relation == 'all' and seeds > 0").groupby("test_set", sort=False):
        for system in candidates.sort_values(dev_column, ascending=False, kind="stable")["system"][:system_count]:
            cells = matrices.get_group((test_set, system)).rename(columns={"gold": "row", "guess": "column"})
            cells["value"] = (100 * cells["pairs"] / cells.groupby("row")["pairs"].transform("sum")).fillna(0)
            cells["text"] = cells["pairs"].map(_format_count)
            text = matrix_layout.MatrixLabels(
                title=f"{system}, {labels.format_test_set(test_set, 'all classes')}",
                colour="% of the gold class",
                x="Predicted class (mean pairs)",
                y="Gold class",
            )
            pages += matrix_layout.draw_pages(cells, text, Normalize(0, 100))
    yield from labels.assign_file_names("confusion", pages)
