"""The figures of a sweep: seeds, differences, classes, slices, corpora, confusion matrices and curves."""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from ..display_names import DisplayResults
from ..results import BadInput, Results
from . import breakdowns, budget, confusion, differences, dimensions, learning, seeds


def _parse_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f'"{text}" is not a non-negative integer')
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="RESULTS.h5")
    parser.add_argument(
        "--confusion",
        type=_parse_count,
        default=confusion.DEFAULT_SYSTEM_COUNT,
        metavar="N",
        help="draw the confusion matrices of the N systems that are best on dev (default: %(default)s)",
    )


def draw_sweep_figures(
    results: Results, confusion_count: int, max_family_size: float = math.inf
) -> Iterator[tuple[str, Figure]]:
    """Yields the figures of `results`, which must have a test score. Each figure's label is its topic."""
    study = results.table("study").iloc[0]
    figures_by_topic = {
        "Scores of each seed": seeds.draw_figures(results),
        "Differences and verdicts": differences.draw_figures(results, max_family_size),
        "Scores by class, slice or corpus": breakdowns.draw_figures(results),
        "Confusion matrices": confusion.draw_figures(results, confusion_count),
        "Scores by setting": dimensions.draw_figures(results),
        "Training histories": learning.draw_figures(results),
        "Search budget": budget.draw_figures(results),
    }
    for topic, figures in figures_by_topic.items():
        for name, figure in figures:
            figure.set_label(topic)
            if study["state"] != "finished":
                figure.suptitle(f"Incomplete sweep ({study['state']}): {study['finished']} jobs", style="italic")
            yield name, figure


def draw_figures(arguments: argparse.Namespace) -> Iterator[tuple[str, Figure]]:
    with DisplayResults(arguments.input) as results:
        if results.table("scores").empty:
            raise BadInput(f"{results.path}: no model has a test score yet; see `discosweep status {results.path}`")
        yield from draw_sweep_figures(results, arguments.confusion)
