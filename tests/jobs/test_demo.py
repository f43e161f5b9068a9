"""`make demo` detects the true effect in the synthetic sample, and no gain where there is none."""

import re
import subprocess
import sys
from pathlib import Path

from support.harness import BUILD, PROGRAM, ROOT
from support.sweeps import DEMO, read_table


def test_demo_reports_true_effect_and_lists_figures(tmp_path):
    variables = [f"BUILD={BUILD}", f"DEMO_DIRECTORY={tmp_path}", f"PYTHON={sys.executable}"]
    command = ["make", "-s", "--old-file", PROGRAM, "demo", *variables]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr

    tests = [row for row in read_table(tmp_path / "demo.h5", "tests") if (row["b"], row["test"]) == ("word", "two_way")]
    verdicts = {row["relation"]: row["verdict"] for row in tests}
    assert verdicts["Temporal"] == "better"
    assert verdicts["Contingency"] in ("equivalent", "worse")  # uninformative frames are noise for the classifier
    assert re.search(r"word\+frame against word: better on Temporal \(\S+\); (equivalent|worse) on", result.stdout)

    figures = set((tmp_path / "demo-figures").iterdir())
    assert tmp_path / "demo-figures" / "differences.pdf" in figures
    assert set(map(Path, result.stdout.splitlines()[-len(figures) :])) == figures


def test_sample_equals_generator_output(tmp_path):
    subprocess.run([sys.executable, ROOT / "tests" / "support" / "synthetic.py", tmp_path], check=True)

    def read_sample(directory):
        paths = [*directory.glob("synthetic-*.*"), *directory.glob("synthetic-*/*")]
        return {path.relative_to(directory): path.read_bytes() for path in paths}

    assert len(read_sample(DEMO)) == 4 and read_sample(tmp_path) == read_sample(DEMO)
