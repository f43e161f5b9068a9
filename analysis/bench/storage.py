"""Measures what a sweep and small changes to it write, and the coordinator's cost for each job.

Bytes are the blocks that the kernel accounts to the command, so --directory must be on a disk, not on tmpfs.
"""

import argparse
import csv
import random
import resource
import sys
import tempfile
from pathlib import Path

from english_sweeps import create_argument_parser, write_sweep
from measure import Command, measure_command

from engine import write_sweep as write_tiny_sweep

BLOCK_BYTES = 512
MAX_WRITE_FACTOR = 1.1
MAX_ADDED_JOB_FRACTION = 0.05
MAX_COORDINATOR_MILLISECONDS = 0.3
WEIGHT_FILE_HIDDEN_SIZE = 10_000  # gives a job of the tiny sweep a weight file


def measure_written_bytes(command: Command) -> int:
    initial_block_count = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
    measure_command(command)
    return (resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - initial_block_count) * BLOCK_BYTES


def sum_weight_file_bytes(results_path: Path) -> int:
    return sum(path.stat().st_size for path in Path(f"{results_path}.weights").glob("*"))


def print_result(name: str, value: float, max_value: float, details: str) -> bool:
    """Returns whether `value` is at most `max_value`."""
    is_met = value <= max_value
    print(f"{name:<44}{value:8.3f}  target {max_value}: {'met' if is_met else 'MISSED'}  ({details})", flush=True)
    return is_met


def write_predictions(options: argparse.Namespace, results_path: Path) -> Path:
    """Writes random probabilities for the dev and test pairs, and returns the table's path."""
    template = measure_command([options.program, "import", results_path, "--template"], capture_stdout=True).stdout
    path, rng = results_path.with_name("predictions.csv"), random.Random(0)
    rows = csv.DictReader(template.splitlines(), delimiter="\t")
    path.write_text("id,probability\n" + "".join(f"{row['id']},{rng.random():.3f}\n" for row in rows))
    return path


def benchmark_written_bytes(options: argparse.Namespace, directory: Path) -> list[bool]:
    """Each value is the bytes written, divided by the size of the new weight files plus the results file."""
    axes = {"max_epochs": options.max_epochs} if options.max_epochs else {}
    sweep_path, results_path = write_sweep(directory / "sweep.yaml", options, axes), directory / "results.h5"
    run = [options.program, "run", sweep_path, "--out", results_path]

    def measure_change(name: str, command: Command) -> bool:
        old_weight_bytes = sum_weight_file_bytes(results_path)
        written_bytes = measure_written_bytes(command)
        new_weight_bytes, file_bytes = (
            sum_weight_file_bytes(results_path) - old_weight_bytes,
            results_path.stat().st_size,
        )
        details = (
            f"wrote {written_bytes / 1e6:.1f} MB; new weights {new_weight_bytes / 1e6:.1f}, file {file_bytes / 1e6:.1f}"
        )
        return print_result(name, written_bytes / (new_weight_bytes + file_bytes), MAX_WRITE_FACTOR, details)

    targets_met = [
        measure_change("bytes written by the 120-job sweep", [*run, "--set", "seed=1..10"]),
        measure_change("one more seed", [*run, "--set", "seed=1..11"]),
        measure_change("a new margin", [*run, "--set", "seed=1..11", "--set", "margin=2%"]),
    ]
    import_options = ["--system", "random", "--seed", 1, "--relation", "Temporal"]
    table_path = write_predictions(options, results_path)
    return [
        *targets_met,
        measure_change("an import", [options.program, "import", results_path, table_path, *import_options]),
    ]


def benchmark_added_job(options: argparse.Namespace, directory: Path) -> list[bool]:
    """Measures both extremes: the tests read the predictions of one configuration, but of all its seeds."""
    job_count, targets_met = 10_000, []
    for axis, fixed_axis in (("patience", "seed"), ("seed", "patience")):
        run = [options.program, "run", write_tiny_sweep(directory, job_count), "--out", directory / f"{axis}.h5"]
        run += ["--workers", 1, "--set", f"{fixed_axis}=1", "--set"]
        sweep_seconds = measure_command([*run, f"{axis}=1..{job_count}"]).cpu_seconds
        added_seconds = measure_command([*run, f"{axis}=1..{job_count + 1}"]).cpu_seconds
        name, details = f"one more job beside 10,000, by {axis}", f"{added_seconds:.2f} s of {sweep_seconds:.2f} s CPU"
        targets_met.append(print_result(name, added_seconds / sweep_seconds, MAX_ADDED_JOB_FRACTION, details))
    return targets_met


def benchmark_coordinator(options: argparse.Namespace, directory: Path) -> list[bool]:
    targets_met = []
    for job_count in options.coordinator_jobs:
        results_path = directory / f"{job_count}.h5"
        run = [options.program, "run", write_tiny_sweep(directory, job_count), "--out", results_path, "--workers", 1]
        seconds = measure_command([*run, "--set", f"hidden={WEIGHT_FILE_HIDDEN_SIZE}"]).self_cpu_seconds
        assert sum_weight_file_bytes(results_path) > 0
        name = f"coordinator's ms per job, of {job_count:,}"
        targets_met.append(print_result(name, 1000 * seconds / job_count, MAX_COORDINATOR_MILLISECONDS, "CPU time"))
    return targets_met


BENCHMARKS = {"bytes": benchmark_written_bytes, "added-job": benchmark_added_job, "coordinator": benchmark_coordinator}


def main() -> int:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--directory", type=Path, default=Path("build"), help="directory for the temporary results")
    parser.add_argument("--only", choices=BENCHMARKS, nargs="+", default=list(BENCHMARKS))
    parser.add_argument("--max-epochs", type=int, help="shortens the 120-job sweep")
    parser.add_argument(
        "--coordinator-jobs", type=int, nargs="+", default=[10_000, 100_000], help="0.4 MB of disk each"
    )
    options = parser.parse_args()
    targets_met = []
    for name in options.only:
        with tempfile.TemporaryDirectory(dir=options.directory) as directory:
            targets_met += BENCHMARKS[name](options, Path(directory))
    return 0 if all(targets_met) else 1


if __name__ == "__main__":
    sys.exit(main())
