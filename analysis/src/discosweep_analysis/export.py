"""Saves several figures at once, because rendering takes most of the command's time."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from matplotlib.figure import Figure

from .style import save_figure

NamedFigures = Sequence[tuple[str, Figure]]

MAX_PROCESS_COUNT = 8
_inherited_figures: list[tuple[str, Figure]] = []  # set in each child process


def _inherit_figures(figures: NamedFigures) -> None:
    _inherited_figures.extend(figures)


def _save_inherited_figure(index: int, output_directory: Path, has_pdf: bool) -> tuple[list[Path], list[str]]:
    """Returns the paths that were written, and the text of each warning."""
    name, figure = _inherited_figures[index]
    with warnings.catch_warnings(record=True) as caught_warnings:
        paths = save_figure(figure, output_directory, name, has_pdf)
    return paths, [str(warning.message) for warning in caught_warnings]


def save_figures(figures: NamedFigures, output_directory: Path, has_pdf: bool = True) -> Iterator[Path]:
    """Calls save_figure for each of `figures`, and yields the paths in order."""
    # Forked processes inherit the figures and the style without pickling. Forking is safe only on Linux.
    core_count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    process_count = min(core_count, len(figures), MAX_PROCESS_COUNT)
    if process_count <= 1:
        for name, figure in figures:
            yield from save_figure(figure, output_directory, name, has_pdf)
        return
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(process_count, context, initializer=_inherit_figures, initargs=(figures,)) as executor:
        futures = [executor.submit(_save_inherited_figure, i, output_directory, has_pdf) for i in range(len(figures))]
        for future in futures:
            paths, messages = future.result()
            for message in messages:
                warnings.warn(message, stacklevel=1)
            yield from paths
