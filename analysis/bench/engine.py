"""Measures the overhead of the engine and the result store, with sweeps of jobs that train in microseconds.

The overhead is the total time, from reading the sweep file to printing the report, minus the stored training times.
The wall time includes two fsync calls per job, so it depends on the disk that contains --directory.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import h5py
from measure import Measurement, measure_command

SEED_COUNT = 100
MAX_JOB_OVERHEAD_SECONDS = 0.003
MAX_OVERHEAD_GROWTH_FACTOR = 1.5  # per job, in a sweep with ten times as many jobs
MAX_RESUME_SECONDS = 2
MAX_REPORT_SECONDS = 10
UNITS_PER_SECOND = {"s": 1, "ms": 1000}


def write_sweep(directory: Path, job_count: int) -> Path:
    """Writes a sweep of `job_count` jobs and its data to `directory`, and returns the sweep file's path."""
    senses = ["Temporal", "Expansion"]
    pair_lines = [
        f"{split}\t{senses[i % 2]}\tw{i % 4} w{i % 3}\tw{i % 5} w{5 + 8 * split_index + i}\n"
        for split_index, split in enumerate(["train", "dev", "test"])
        for i in range(8)
    ]
    (directory / "pairs.tsv").write_text("split\tsense\targ1\targ2\n" + "".join(pair_lines))
    (directory / "vectors.txt").write_text("29 2\n" + "".join(f"w{i} {i % 7 / 7} {-(i % 3) / 3}\n" for i in range(29)))
    sweep_path = directory / f"{job_count}.yaml"
    sweep_path.write_text(
        "data: {pairs: pairs.tsv, vectors: vectors.txt}\n"
        f"sweep: {{relation: Temporal, model: word, hidden: 4, max_epochs: 1, "
        f"patience: 1..{job_count // SEED_COUNT}, seed: 1..{SEED_COUNT}}}\n"
    )
    return sweep_path


def read_training_seconds(results_path: Path, job_count: int) -> float:
    """Returns the total training time of the `job_count` jobs in `results_path`."""
    with h5py.File(results_path) as file:
        seconds = file["jobs/train_seconds"][:]
    assert len(seconds) == job_count
    return float(seconds.sum())


def compute_job_overhead(total: Measurement, job_count: int, training_seconds: float = 0) -> Measurement:
    """Returns the times of `total` per job, excluding `training_seconds`."""
    return total._replace(
        wall_seconds=(total.wall_seconds - training_seconds) / job_count,
        cpu_seconds=(total.cpu_seconds - training_seconds) / job_count,
        self_cpu_seconds=total.self_cpu_seconds / job_count,
    )


def print_measurement(name: str, measurement: Measurement, unit: str, max_wall_seconds: float | None = None) -> bool:
    """Prints one line, with times in `unit`. Returns whether the wall time is within `max_wall_seconds`."""
    factor = UNITS_PER_SECOND[unit]
    is_met = max_wall_seconds is None or measurement.wall_seconds <= max_wall_seconds
    line = (
        f"{name:<34}{factor * measurement.wall_seconds:7.2f} {unit:<2} wall"
        f"{factor * measurement.cpu_seconds:7.2f} {unit:<2} CPU{measurement.peak_megabytes:6.0f} MB"
    )
    if max_wall_seconds is not None:
        line += f"  target {factor * max_wall_seconds:.2f}: {'met' if is_met else 'MISSED'}"
    print(line, flush=True)
    return is_met


def measure_sweep(program: Path, results_path: Path, job_count: int, *launcher: str) -> Measurement:
    """Runs a sweep of `job_count` jobs with one worker per process, and returns the overhead per job."""
    sweep_path = write_sweep(results_path.parent, job_count)
    total = measure_command([*launcher, program, "run", sweep_path, "--out", results_path, "--workers", 1])
    return compute_job_overhead(total, job_count, read_training_seconds(results_path, job_count))


def run_benchmark(program: Path, directory: Path, job_count: int, rank_count: int) -> bool:
    """Returns whether every target is met."""
    results_path = directory / "base.h5"
    base = measure_sweep(program, results_path, job_count)
    targets_met = [print_measurement(f"per job, of {job_count:,}", base, "ms", MAX_JOB_OVERHEAD_SECONDS)]
    print(f"{'  of which the coordinator':<49}{1000 * base.self_cpu_seconds:7.2f} ms CPU")

    before = results_path.stat()
    resume = measure_command([program, "run", directory / f"{job_count}.yaml", "--out", results_path])
    targets_met.append(print_measurement("resume", resume, "s", MAX_RESUME_SECONDS))
    after = results_path.stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)

    report = measure_command([program, "report", results_path])
    targets_met.append(print_measurement("report", report, "s", MAX_REPORT_SECONDS))
    merge = measure_command([program, "merge", directory / "copy.h5", results_path])
    print_measurement("merge, per job", compute_job_overhead(merge, job_count), "ms")

    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", str(rank_count)]
    distributed = measure_sweep(program, directory / "ranks.h5", job_count, *mpirun)
    print_measurement(f"per job, on {rank_count} ranks", distributed, "ms")

    large = measure_sweep(program, directory / "large.h5", 10 * job_count)
    max_large_seconds = MAX_OVERHEAD_GROWTH_FACTOR * base.wall_seconds
    targets_met.append(print_measurement(f"per job, of {10 * job_count:,}", large, "ms", max_large_seconds))
    return all(targets_met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/discosweep"))
    parser.add_argument("--directory", type=Path, default=Path("build"), help="directory for the temporary results")
    parser.add_argument(
        "--jobs", type=int, default=10_000, help=f"a multiple of {SEED_COUNT}; the large sweep has ten times as many"
    )
    parser.add_argument("--ranks", type=int, default=32)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.directory) as directory:
        return 0 if run_benchmark(options.program.resolve(), Path(directory), options.jobs, options.ranks) else 1


if __name__ == "__main__":
    sys.exit(main())
