"""The style of all figures, and their output files. Draw and save inside `with use_paper_style():`."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import numpy as np
from fontTools import subset
from matplotlib import font_manager, style
from matplotlib.figure import Figure

from . import labels

DOTS_PER_INCH = 300
COLUMN_WIDTH_INCHES, PAGE_WIDTH_INCHES = 3.05, 6.3  # of a two-column paper
# The Okabe-Ito palette. Each colour is used with a marker or a line style, so that greyscale loses no information.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
LINE_STYLES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 2.5)))
GREY = "#666666"
LEGEND_HANDLE_WIDTH_INCHES = 0.31  # including its padding
COLOUR_MAP = "Blues"
# File name to family, for Debian, macOS and Windows. All are TrueType: Noto CJK's CFF outlines give a malformed PDF.
JAPANESE_FONTS = {"ipaexg.ttf": "IPAexGothic", "Arial Unicode.ttf": "Arial Unicode MS", "YuGothR.ttc": "Yu Gothic"}
# OpenType tables for text layout. A PDF has positioned glyphs, so its viewer does not read them.
LAYOUT_TABLES = ("GDEF", "GPOS", "GSUB", "MATH", "kern")


def _register_japanese_fonts() -> list[str]:
    """Adds the installed JAPANESE_FONTS to matplotlib, and returns their families.

    This scans the system, because matplotlib's font cache omits fonts that were installed after it was built.
    """
    paths = [path for path in map(Path, sorted(font_manager.findSystemFonts())) if path.name in JAPANESE_FONTS]
    for path in paths:
        font_manager.fontManager.addfont(path)
    return [JAPANESE_FONTS[path.name] for path in paths]


def use_paper_style() -> AbstractContextManager[None]:
    """Returns a context manager that replaces the user's matplotlib settings with the project's."""
    return style.context(
        {
            "font.family": ["DejaVu Sans", *_register_japanese_fonts()],
            "font.size": 7,
            "axes.titlesize": 8,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlepad": 4,
            "axes.linewidth": 0.6,
            "axes.axisbelow": True,
            "axes.formatter.useoffset": False,
            "figure.titlesize": 7,
            "grid.color": "0.9",
            "grid.linewidth": 0.5,
            "lines.linewidth": 1.1,
            "lines.markersize": 3.5,
            **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("width", 0.6), ("size", 2.5))},
            "legend.frameon": False,
            "legend.columnspacing": 0.9,
            "legend.handlelength": 1.8,
            "legend.borderpad": 0,
            "legend.handletextpad": 0.4,
            "text.parse_math": False,
            "pdf.fonttype": 42,
        },
        after_reset=True,
    )


def create_figure(width_inches: float, height_inches: float) -> Figure:
    """Creates a figure without pyplot, so that no display is required."""
    return Figure(figsize=(width_inches, height_inches), layout="constrained")


def add_legend(figure: Figure) -> None:
    """Adds one entry for each distinct label below the panels, and increases the height of `figure` to fit them."""
    # get_legend_handles_labels would omit a user-defined name that starts with an underscore.
    artists = (artist for axes in figure.axes for artist in (*axes.patches, *axes.lines, *axes.collections))
    artists_by_label = {
        label: artist
        for artist in artists
        if not re.fullmatch(r"|_child\d+|_nolegend_", label := str(artist.get_label()))
    }
    entries = list(artists_by_label)
    for column_count in range(len(entries), 0, -1):
        columns = np.array_split(entries, column_count)
        widths = (max(map(labels.measure_width, column)) + LEGEND_HANDLE_WIDTH_INCHES for column in columns)
        if column_count == 1 or sum(widths) <= figure.get_figwidth():
            figure.legend(artists_by_label.values(), entries, loc="outside lower center", ncols=column_count)
            legend_height = max(sum(labels.measure_height(entry) + 0.04 for entry in column) for column in columns)
            figure.set_figheight(figure.get_figheight() + legend_height + 0.05)
            return


@contextmanager
def _omit_layout_tables() -> Iterator[None]:
    """Drops LAYOUT_TABLES from embedded fonts. Subsetting them takes longer than drawing the figure."""
    # matplotlib has no option for this. If fontTools renames the list, the tables are embedded again.
    dropped_tables = getattr(subset.Options, "_drop_tables_default", [])
    default_count = len(dropped_tables)
    dropped_tables.extend(LAYOUT_TABLES)
    try:
        yield
    finally:
        del dropped_tables[default_count:]


def save_figure(figure: Figure, output_directory: Path, name: str, has_pdf: bool = True) -> list[Path]:
    """Writes NAME.png, and NAME.pdf if `has_pdf`, in `output_directory`, creating it. Returns their paths."""
    output_directory.mkdir(parents=True, exist_ok=True)
    png_path, pdf_path = output_directory / f"{name}.png", output_directory / f"{name}.pdf"
    # Layout is the slow step, so it runs once for both files. At the PNG's resolution, text metrics are reused too.
    figure.set_dpi(DOTS_PER_INCH)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(png_path, dpi=DOTS_PER_INCH)
    if not has_pdf:
        return [png_path]
    with _omit_layout_tables():
        figure.savefig(pdf_path, dpi=DOTS_PER_INCH, metadata={"CreationDate": None})
    return [png_path, pdf_path]
