"""Measures the speed-up of several workers or MPI ranks over one worker, with weights kept. Needs no other package.

The sweep has --jobs-per-worker `word` jobs for each worker, all with the same number of epochs. One worker's time for
it is extrapolated from its times for one job and for --jobs-per-worker jobs, so start-up counts as serial work.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measure import measure_command

EPOCH_COUNT = 6
MIN_SPEED_UP_BY_WORKER_COUNT = {2: 1.9, 16: 13.0}


def time_sweep(options: argparse.Namespace, job_count: int, worker_count: int) -> float:
    """Returns the wall time of a new sweep of `job_count` jobs. A single worker is confined to one core."""
    with tempfile.TemporaryDirectory(dir=options.directory) as directory:
        sweep_path = Path(directory, "sweep.yaml")
        axes = {"relation": "Expansion", "model": "word", "seed": f"1..{job_count}"}
        axes |= {"max_epochs": str(EPOCH_COUNT), "patience": str(EPOCH_COUNT)}
        data = {"pairs": str(options.pairs.resolve()), "vectors": str(options.vectors.resolve())}
        sweep_path.write_text(json.dumps({"data": data, "sweep": axes}))
        command = [options.program.resolve(), "run", sweep_path, "--out", Path(directory, "results.h5"), "--workers"]
        if options.mpi and worker_count > 1:
            return measure_command(["mpirun", "--allow-run-as-root", "-np", worker_count, *command, 1]).wall_seconds
        return measure_command([*command, worker_count], core_count=worker_count).wall_seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/discosweep"))
    parser.add_argument("--pairs", type=Path, required=True)
    parser.add_argument("--vectors", type=Path, required=True)
    parser.add_argument("--directory", type=Path, default=Path("build"), help="directory for the temporary results")
    parser.add_argument("--workers", type=int, nargs="+", default=[2], help="the worker counts to measure")
    parser.add_argument("--mpi", action="store_true", help="start one rank for each worker, with mpirun")
    parser.add_argument("--jobs-per-worker", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    time_sweep(options, 1, 1)  # reads the inputs into the page cache
    speed_ups: dict[int, list[float]] = {worker_count: [] for worker_count in options.workers}
    for _ in range(options.repeats):
        first_job_seconds = time_sweep(options, 1, 1)
        serial_seconds = time_sweep(options, options.jobs_per_worker, 1)
        job_seconds = (serial_seconds - first_job_seconds) / (options.jobs_per_worker - 1)
        for worker_count, values in speed_ups.items():
            job_count = worker_count * options.jobs_per_worker
            seconds = time_sweep(options, job_count, worker_count)
            values.append((first_job_seconds + (job_count - 1) * job_seconds) / seconds)
            print(
                f"{worker_count} workers, {job_count} jobs of {job_seconds:.3f} s: {seconds:.2f} s, {values[-1]:.2f}x",
                flush=True,
            )
    targets_met = []
    for worker_count, values in speed_ups.items():
        median, target = statistics.median(values), MIN_SPEED_UP_BY_WORKER_COUNT.get(worker_count)
        targets_met.append(target is None or median >= target)
        verdict = "" if target is None else f"  target {target}: {'met' if targets_met[-1] else 'MISSED'}"
        print(f"{worker_count} workers: median {median:.2f}x one worker{verdict}")
    return 0 if all(targets_met) else 1


if __name__ == "__main__":
    sys.exit(main())
