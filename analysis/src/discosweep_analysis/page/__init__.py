"""One offline HTML page with the report, the figures and a table of jobs. The sweep may still be running."""

import argparse
import base64
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import jinja2

from .. import standard
from ..display_names import DisplayResults
from ..export import save_figures
from ..results import FORMAT_VERSIONS, BadInput, Results, has_unmerged_parts
from . import job_table, report

# The figure of a larger family of comparisons has too many pages to read, and takes minutes to draw.
MAX_FAMILY_SIZE = 100


class PageFigure(NamedTuple):
    name: str
    topic: str
    width_inches: float
    height_inches: float
    png_base64: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    standard.add_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help="output file (default: RESULTS.html)")
    parser.add_argument(
        "--program",
        metavar="PATH",
        help="the discosweep program (default: the one installed with this command, on PATH, or in this checkout)",
    )


def _render_figures(results: DisplayResults, confusion_count: int, directory: Path) -> list[PageFigure]:
    if results.table("scores").empty:
        return []
    figures = list(standard.draw_sweep_figures(results, confusion_count, MAX_FAMILY_SIZE))
    paths = save_figures(figures, directory, has_pdf=False)
    return [
        PageFigure(
            name,
            str(figure.get_label()),
            figure.get_figwidth(),
            figure.get_figheight(),
            base64.b64encode(path.read_bytes()).decode(),
        )
        for (name, figure), path in zip(figures, paths, strict=True)
    ]


def _has_outdated_tables(results_path: Path) -> bool:
    """Returns whether an earlier release stored the tables. They can differ from those that the report computes."""
    with Results(results_path) as results:
        return bool(results.file.attrs["format_version"] < max(FORMAT_VERSIONS))


def _render_page(arguments: argparse.Namespace, temporary_directory: Path) -> str:
    results_path: Path = arguments.input
    is_snapshot = has_unmerged_parts(results_path)
    if is_snapshot or _has_outdated_tables(results_path):
        results_path = report.write_snapshot(arguments.program, results_path, temporary_directory)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    with DisplayResults(results_path) as results:
        return environment.get_template("page.html").render(
            name=arguments.input.stem,
            is_snapshot=is_snapshot,
            max_family_size=MAX_FAMILY_SIZE,
            report=report.read_report(arguments.program, results_path),
            figures=_render_figures(results, arguments.confusion, temporary_directory),
            jobs=job_table.build_columns(results),
        )


def write_files(arguments: argparse.Namespace) -> Iterator[Path]:
    """Writes the page atomically, so that a reader never sees part of it, and yields its path."""
    output_path: Path = arguments.out or arguments.input.parent / f"{arguments.input.stem}.html"
    # The extension protects a results file or sweep file from a mistyped argument.
    if output_path.suffix.lower() not in (".html", ".htm") or output_path.resolve() == arguments.input.resolve():
        raise BadInput(f"--out {output_path}: expected a file name that ends in .html, other than the input's")
    with TemporaryDirectory() as directory:
        page = _render_page(arguments, Path(directory))
    output_path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = output_path.with_name(f".{output_path.name}.{os.getpid()}.tmp")
    try:
        temporary_path.write_text(page, encoding="utf-8", errors="replace")
        temporary_path.replace(output_path)
    except OSError as error:
        temporary_path.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(output_path)) from None
    yield output_path
