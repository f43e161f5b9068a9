"""Times `discosweep report` on a sweep of the paper's shape and on one of 10,000 jobs, each trained for one epoch.

The large sweep has one configuration per model, so the report must read the predictions of every job.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from english_sweeps import write_sweep
from measure import measure_command


class Scenario(NamedTuple):
    job_count: int
    max_cpu_seconds: float
    axes: dict[str, Any]


SCENARIOS = [
    Scenario(280, 1, {"model": ["frame", "word", "word+frame"], "frame_dim": [25, 50, 100], "seed": "1..10"}),
    Scenario(10_000, 10, {"model": ["word", "word+frame"], "frame_dim": 2, "seed": "1..1250"}),
]
SHORT_TRAINING_SETTINGS = {
    "max_epochs": 1,
    "transe_epochs": 0,
    "word_dim": 2,
    "hidden": 2,
    "attention": 2,
    "tune_words": False,
}
REPETITION_COUNT = 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/discosweep"))
    for name in ("pairs", "vectors", "framenet"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    options = parser.parse_args()
    any_target_missed = False
    for job_count, max_cpu_seconds, axes in SCENARIOS:
        with tempfile.TemporaryDirectory() as directory:
            sweep_path, results_path = Path(directory, "sweep.yaml"), Path(directory, "results.h5")
            write_sweep(sweep_path, options, axes | SHORT_TRAINING_SETTINGS, keep_weights="none")
            measure_command([options.program, "run", sweep_path, "--out", results_path])
            report_command = [options.program, "report", results_path]
            cpu_seconds = min(measure_command(report_command).cpu_seconds for _ in range(REPETITION_COUNT))
        print(
            f"{job_count} jobs: {cpu_seconds:.2f} s CPU (minimum of {REPETITION_COUNT}); "
            f"the limit is {max_cpu_seconds} s",
            flush=True,
        )
        any_target_missed |= cpu_seconds > max_cpu_seconds
    return int(any_target_missed)


if __name__ == "__main__":
    sys.exit(main())
