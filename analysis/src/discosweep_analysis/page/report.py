"""Runs the discosweep program, which writes all the text and tables of the page and reads part files."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ..results import BadInput

CHECKOUT_BUILD_DIRECTORY = Path(__file__).parent / "../../../../build"
EXIT_BAD_INPUT = 2


class Report(NamedTuple):
    """The parts of the output of `discosweep report --format html`."""

    style_sheet: Markup
    content: Markup


def _find_program(name: str | None) -> str:
    """Returns the absolute path of the program `name`, or by default of discosweep."""
    directories = [sysconfig.get_path("scripts"), *os.get_exec_path(), str(CHECKOUT_BUILD_DIRECTORY)]
    if not (path := shutil.which(name or "discosweep", path=os.pathsep.join(directories))):
        raise BadInput(f"{name or 'discosweep'}: program not found; add its directory to PATH, or pass --program PATH")
    return str(Path(path).absolute())


def _run_program(name: str | None, *arguments: str | Path, working_directory: Path | None = None) -> str:
    """Returns the standard output of the program, and forwards its notices."""
    command = [_find_program(name), *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", cwd=working_directory)
    if result.returncode == EXIT_BAD_INPUT:
        raise BadInput(result.stderr.strip().removeprefix("discosweep: "))
    if result.returncode:
        raise ChildProcessError(f"{command[0]} exited with status {result.returncode}: {result.stderr.strip()}")
    sys.stderr.write(result.stderr)
    return result.stdout


def write_snapshot(program: str | None, results_path: Path, directory: Path) -> Path:
    """Merges `results_path` and its part files into a file of the same name in `directory`, and returns its path."""
    snapshot_path = directory / results_path.name
    _run_program(program, "merge", snapshot_path, results_path.absolute(), "--keep-weights", "none")
    return snapshot_path


def read_report(program: str | None, results_path: Path) -> Report:
    """Returns the report without its table of failures, whose reasons can quote a program's output of corpus text."""
    # The relative path keeps directory names out of the commands that the report suggests.
    arguments = ("report", "--format", "html", "--", results_path.name)
    document = _run_program(program, *arguments, working_directory=results_path.parent)
    # The program escapes all text, so every tag is its own.
    if not (match := re.search(r"<style>(.*)</style>.*<main>(.*)</main>", document, re.DOTALL)):
        raise BadInput(f"{_find_program(program)}: the output is not an HTML report; pass --program PATH to discosweep")
    content = re.sub(r'<section id="failures">.*?</section>', "", match[2], flags=re.DOTALL)
    return Report(Markup(match[1]), Markup(content))
