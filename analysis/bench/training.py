"""Compares discosweep with the PyTorch baseline, and with an earlier build, alternating on the same cores.

Exits with status 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from english_sweeps import GDTB_PAIR_COUNT, JobRow, create_argument_parser, generate_corpus, read_jobs, write_sweep
from measure import Measurement, measure_command

MODELS = ["frame", "word", "word+frame"]
WORD_MODELS = ["word", "word+frame"]
RELATIONS = ["Comparison", "Contingency", "Expansion", "Temporal"]
MPIRUN = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-np"]
BASELINE_FLAGS = {  # by setting
    "max_epochs": "--max-epochs",
    "transe_epochs": "--transe-epochs",
    "frame_dim": "--dim",
    "hidden": "--hidden",
    "attention": "--attention",
}
MIN_SPEEDUP, MIN_AVX512_SPEEDUP = 8, 14  # per example, against the baseline
MIN_REFERENCE_SPEEDUP = 1.5  # of the whole sweep, against release 0.1.0

# The axes of a sweep. `relation` and `model` are lists, and `seed` is the number of seeds.
Axes = dict[str, Any]
FULL_SWEEP: Axes = {"relation": RELATIONS, "model": MODELS, "seed": 10}


class SweepRun(NamedTuple):
    measurement: Measurement
    jobs: list[JobRow]

    def compute_example_microseconds(self, model: str) -> float:
        """Returns the training time of `model` per example."""
        jobs = [job for job in self.jobs if job["model"] == model]
        return float(1e6 * sum(job["train_seconds"] for job in jobs) / sum(job["examples"] for job in jobs))

    def compute_mean_test_f1(self, model: str, relation: str) -> float:
        """The result is a fraction for discosweep, and in per cent for the baseline."""
        return float(mean(job["test_f1"] for job in self.jobs if (job["model"], job["relation"]) == (model, relation)))


class Benchmark:
    """Runs both implementations, with temporary files in `directory`, and records whether a target is missed."""

    def __init__(self, options: argparse.Namespace, directory: Path) -> None:
        self.options, self.directory = options, directory
        self.any_target_missed = False

    def run_discosweep(
        self, axes: Axes, pairs_path: Path | None = None, core_count: int = 1, is_reference: bool = False
    ) -> SweepRun:
        """Uses the decision threshold 0.5, the only one that the baseline and the reference program have."""
        directory = self.directory / "run"
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        os.sync()
        results_path, seeds = directory / "results.h5", {"seed": f"1..{axes['seed']}"}
        program = self.options.reference_program if is_reference else self.options.program
        top_level: dict[str, Any] = {} if is_reference else {"threshold": 0.5}
        sweep_path = write_sweep(directory / "sweep.yaml", self.options, axes | seeds, pairs_path, **top_level)
        command = [
            *([*MPIRUN, core_count] if core_count > 1 else []),
            program,
            "run",
            sweep_path,
            "--out",
            results_path,
        ]
        return SweepRun(measure_command(command, core_count=core_count), read_jobs(results_path))

    def run_baseline(
        self, axes: Axes, pairs_path: Path | None = None, core_count: int = 1, style: str = "tuned"
    ) -> SweepRun:
        options = self.options
        command = [options.torch_python, options.baseline, "--pairs", pairs_path or options.pairs]
        command += ["--vectors", options.vectors, "--framenet", options.framenet]
        command += ["--style", style, "--workers", core_count, "--seeds", axes["seed"]]
        command += ["--relations", *axes["relation"], "--models", *axes["model"]]
        for setting, flag in BASELINE_FLAGS.items():
            command += [flag, axes[setting]] if setting in axes else []
        command += [] if axes.get("tune_words", True) else ["--freeze"]
        measurement = measure_command(command, core_count=core_count, capture_stdout=True)
        return SweepRun(measurement, [json.loads(line) for line in measurement.stdout.splitlines()[:-1]])

    def print_speedup(self, name: str, time: float, baseline_time: float, unit: str, min_speedup: float | None) -> None:
        speedup = baseline_time / time
        is_missed = min_speedup is not None and speedup < min_speedup
        self.any_target_missed |= is_missed
        target = "no target" if min_speedup is None else f"at least {min_speedup:g}{': MISSED' * is_missed}"
        print(f"{name:<46} {time:8.3g} against {baseline_time:8.4g} {unit:<2} {speedup:6.2f}x  ({target})", flush=True)

    def compare_example_times(self, name: str, axes: Axes, pairs_path: Path | None, has_targets: bool = True) -> None:
        """Compares the training time per example of each model. With `has_targets`, also with frozen word vectors."""
        cases = [(model, True) for model in MODELS] + [(model, False) for model in WORD_MODELS if has_targets]
        for model, tune_words in cases:
            model_axes = axes | {"model": [model], "tune_words": tune_words, "transe_epochs": 50}
            run = self.run_discosweep(model_axes, pairs_path)
            label = f"{name}, {model}{'' if tune_words else ', frozen'} ({run.measurement.peak_megabytes:.0f} MB)"
            time = run.compute_example_microseconds(model)
            min_speedup = MIN_AVX512_SPEEDUP if "avx512" in run.jobs[0]["kernel"] else MIN_SPEEDUP
            baseline_time = self.run_baseline(model_axes, pairs_path).compute_example_microseconds(model)
            self.print_speedup(label, time, baseline_time, "us", min_speedup if has_targets else None)
            if self.options.reference_program:
                reference = self.run_discosweep(model_axes, pairs_path, is_reference=True)
                label = f"  against the reference program ({reference.measurement.peak_megabytes:.0f} MB)"
                self.print_speedup(label, time, reference.compute_example_microseconds(model), "us", None)
        print(f"  kernels: {run.jobs[0]['kernel']}")


def compare_on_corpus(benchmark: Benchmark) -> None:
    benchmark.compare_example_times("corpus", {"relation": RELATIONS, "seed": 1}, None)


def compare_at_pdtb_size(benchmark: Benchmark) -> None:
    pairs_path = generate_corpus(benchmark.directory / "large.tsv", benchmark.options, 15_000, 35_000)
    benchmark.compare_example_times("PDTB size", {"relation": ["Contingency"], "seed": 1, "max_epochs": 10}, pairs_path)


def compare_unusual_shapes(benchmark: Benchmark) -> None:
    axes = {"relation": ["Contingency"], "seed": 1, "max_epochs": 8}
    pairs_path = generate_corpus(
        benchmark.directory / "long.tsv", benchmark.options, GDTB_PAIR_COUNT, 0, length_factor=4
    )
    benchmark.compare_example_times("long arguments", axes, pairs_path, has_targets=False)
    odd_sizes = {"frame_dim": 37, "hidden": 77, "attention": 19}
    benchmark.compare_example_times("odd sizes", axes | odd_sizes, None, has_targets=False)


def compare_transe(benchmark: Benchmark) -> None:
    """discosweep's time is the total cost of 500 additional epochs. The baseline's first run is a warm-up."""
    axes, seed_count = {"relation": ["Comparison"], "model": ["frame"], "max_epochs": 1}, 20
    untrained_seconds, trained_seconds = (
        benchmark.run_discosweep(axes | {"seed": seed_count, "transe_epochs": epoch_count}).measurement.wall_seconds
        for epoch_count in (0, 500)
    )
    baseline_seconds = mean(job["transe_seconds"] for job in benchmark.run_baseline(axes | {"seed": 3}).jobs[1:])
    seconds = (trained_seconds - untrained_seconds) / seed_count
    benchmark.print_speedup("TransE, 500 epochs", seconds, baseline_seconds, "s", 20)


def compare_full_sweep(benchmark: Benchmark) -> None:
    core_count = benchmark.options.cores
    run = benchmark.run_discosweep(FULL_SWEEP, core_count=core_count)
    baseline = benchmark.run_baseline(FULL_SWEEP, core_count=core_count)
    seconds, baseline_seconds = run.measurement.wall_seconds, baseline.measurement.wall_seconds
    benchmark.print_speedup(f"120 jobs on {core_count} cores, weights written", seconds, baseline_seconds, "s", 5)
    print(f"  largest process: {run.measurement.peak_megabytes:.0f} MB; test F1, discosweep / baseline:")
    for model in MODELS:
        cells = (
            f"{100 * run.compute_mean_test_f1(model, relation):5.1f} / "
            f"{baseline.compute_mean_test_f1(model, relation):4.1f}  "
            for relation in RELATIONS
        )
        print(f"  {model:<11}", *cells)


def compare_rank_counts(benchmark: Benchmark) -> None:
    """Interleaves the runs, so that a drift in the machine's speed affects both rank counts equally."""
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for core_count in (1, 2, 2, 1, 1, 2):
        run = benchmark.run_discosweep(FULL_SWEEP, core_count=core_count)
        seconds[core_count].append(round(run.measurement.wall_seconds, 1))
    benchmark.print_speedup("two ranks on two cores, against one core", mean(seconds[2]), mean(seconds[1]), "s", 1.8)
    print(f"  each run: {seconds[2]} and {seconds[1]}")


def compare_with_reference(benchmark: Benchmark) -> None:
    """Runs the whole sweep on one core with each program, in the order A B B A, which cancels a steady drift."""
    if not benchmark.options.reference_program:
        return
    runs: dict[bool, list[SweepRun]] = {False: [], True: []}
    for is_reference in (False, True, True, False):
        runs[is_reference].append(benchmark.run_discosweep(FULL_SWEEP, is_reference=is_reference))
    seconds, reference_seconds = (mean(run.measurement.wall_seconds for run in group) for group in runs.values())
    name = "120 jobs, against the reference program"
    benchmark.print_speedup(name, seconds, reference_seconds, "s", MIN_REFERENCE_SPEEDUP)
    for name, group in zip(("program", "reference"), runs.values(), strict=True):
        print(
            f"  {name:<9} each run: {[round(run.measurement.wall_seconds, 1) for run in group]} s;",
            f"largest process: {max(run.measurement.peak_megabytes for run in group):.0f} MB;",
            f"examples: {sum(job['examples'] for job in group[0].jobs):,};",
            f"mean test F1: {100 * mean(job['test_f1'] for job in group[0].jobs):.2f}",
        )


def compare_plain_style(benchmark: Benchmark) -> None:
    axes = FULL_SWEEP | {"seed": 1}
    seconds = benchmark.run_discosweep(axes, core_count=2).measurement.wall_seconds
    baseline_seconds = benchmark.run_baseline(axes, core_count=2, style="plain").measurement.wall_seconds
    benchmark.print_speedup("12 jobs on two cores, against --style plain", seconds, baseline_seconds, "s", 25)


COMPARISONS: dict[str, Callable[[Benchmark], None]] = {
    "gdtb": compare_on_corpus,
    "pdtb": compare_at_pdtb_size,
    "odd": compare_unusual_shapes,
    "transe": compare_transe,
    "sweep": compare_full_sweep,
    "reference": compare_with_reference,
    "ranks": compare_rank_counts,
    "plain": compare_plain_style,
}


def main() -> int:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--baseline", type=Path, required=True, help="torch_sweep.py")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python interpreter that has PyTorch")
    parser.add_argument("--reference-program", type=Path, help="a build of release 0.1.0 to compare with as well")
    parser.add_argument("--cores", type=int, default=2, help="the ranks and baseline workers of the comparison `sweep`")
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        benchmark = Benchmark(options, Path(directory))
        for name in options.only:
            COMPARISONS[name](benchmark)
    return int(benchmark.any_target_missed)


if __name__ == "__main__":
    sys.exit(main())
