"""Runs discosweep-plot from this checkout, even if another version is installed, and inspects its figures."""

import os
import subprocess
import sys
import warnings

from discosweep_analysis import cli, style
from support.harness import ROOT


def run_discosweep_plot(*arguments, status=0):
    """Runs the command with `arguments`, asserts that it exits with `status`, and returns the CompletedProcess."""
    command = [sys.executable, "-m", "discosweep_analysis", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "analysis" / "src")}
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, env=environment)
    assert result.returncode == status, f"{command} exited {result.returncode}:\n{result.stderr}"
    return result


def draw_figures(results_path):
    """Returns the standard figures by name."""
    arguments = cli.parse_arguments([str(results_path)])
    with style.use_paper_style():
        return dict(arguments.draw_figures(arguments))


def assert_text_fits(figure):
    with style.use_paper_style(), warnings.catch_warnings(action="error"):
        figure.draw_without_rendering()
        box = figure.get_tightbbox()
    width, height = figure.get_size_inches()
    assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= width <= style.PAGE_WIDTH_INCHES and box.y1 <= height <= 9
