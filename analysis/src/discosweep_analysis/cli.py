"""discosweep-plot: writes figures as PNG and PDF files, or an HTML page, and prints their paths."""

import argparse
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from . import page
from .export import save_figures
from .results import BadInput
from .style import use_paper_style

# Each kind of figure is a module of this package, and the first is the default. The module defines:
# - a docstring, which is its help text;
# - add_arguments(parser), which adds a positional Path named `input`, and any options;
# - draw_figures(arguments), which yields (file name without extension, Figure) or raises BadInput.
KINDS = [
    "standard",
    "attention",
    "sentences",
]
MISSING_GLYPH_MESSAGE = (
    "no installed font has a glyph for some characters, which are drawn as boxes; "
    "for Japanese, install fonts-ipaexfont-gothic"
)
EXIT_FAILED, EXIT_BAD_INPUT = 1, 2


def _write_figures(arguments: argparse.Namespace) -> Iterator[Path]:
    output_directory = arguments.out or arguments.input.parent / f"{arguments.input.stem}-figures"
    return save_figures(list(arguments.draw_figures(arguments)), output_directory)


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    """Parses `argv`, which excludes the program name. The result has the subcommand's `write_files` function."""
    parser = argparse.ArgumentParser(prog="discosweep-plot", description=__doc__)
    subparsers = parser.add_subparsers(title=f"kinds of output (default: {KINDS[0]})", required=True)
    for kind in KINDS:
        module = import_module(f".{kind}", __package__)
        subparser = subparsers.add_parser(kind, help=module.__doc__, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.add_argument(
            "--out", type=Path, metavar="DIR", help="output directory (default: NAME-figures in the input's directory)"
        )
        subparser.set_defaults(draw_figures=module.draw_figures, write_files=_write_figures)
    subparser = subparsers.add_parser("html", help=page.__doc__, description=page.__doc__)
    page.add_arguments(subparser)
    subparser.set_defaults(write_files=page.write_files)
    has_subcommand = bool(argv) and argv[0] in (*subparsers.choices, "-h", "--help")
    return parser.parse_args(argv if has_subcommand else [KINDS[0], *argv])


def _print_message(message: object) -> None:
    print(f"discosweep-plot: {message}", file=sys.stderr)


def main(argv: list[str] | None = None) -> int:
    """Runs the command with `argv` (default: the process's arguments), and returns its exit status."""
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    try:
        with use_paper_style(), warnings.catch_warnings(record=True) as caught_warnings:
            for path in arguments.write_files(arguments):
                print(path)
    except BadInput as error:
        _print_message(error)
        return EXIT_BAD_INPUT
    except OSError as error:
        _print_message(f"{error.filename or arguments.input}: {error.strerror or error}")
        return EXIT_FAILED
    messages = (str(warning.message) for warning in caught_warnings)
    for message in dict.fromkeys(MISSING_GLYPH_MESSAGE if "missing from font" in text else text for text in messages):
        _print_message(message)
    return 0
