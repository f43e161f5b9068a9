"""Compares a sweep of `transformer` with one of a plain Trainer script that is started once for each job.

Run it in a Python that has torch, transformers, accelerate, scikit-learn and h5py. Both sweeps have `relation: all`,
the same recipe and the same resources. Exits with 1 if the speed-up is less than TARGET_SPEEDUP.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py
from measure import measure_command

TARGET_SPEEDUP = 2
BASELINE = Path(__file__).resolve().with_name("trainer_baseline.py")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--pairs", type=Path, required=True)
    parser.add_argument("--pretrained-model", default="FacebookAI/roberta-base")
    parser.add_argument("--learning-rate", type=float, default=1e-5)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seeds", default="1..3")
    parser.add_argument("--gpus", default="auto", help="the GPUs of each job, as under resources:")
    parser.add_argument("--workers", type=int, default=1)
    systems = ["transformer", "trainer_fp32", "trainer_bf16"]
    parser.add_argument("--systems", nargs="+", choices=systems, default=systems[:2])
    return parser.parse_args()


def declare_program(system: str, options: argparse.Namespace) -> dict[str, Any]:
    resources = {"gpus": options.gpus}
    model, rate, epoch_count = options.pretrained_model, options.learning_rate, options.epochs
    model = os.path.abspath(model) if os.path.isdir(model) else model
    if system == "transformer":
        settings = {"pretrained_model": model, "learning_rate": rate, "max_epochs": epoch_count}
        return {"python": sys.executable, "settings": settings, "resources": resources}
    paths = ["{train}", "{dev}", "{test}", "{out}", "{tmp}"]
    command = [sys.executable, BASELINE, *paths, model, "{seed}", rate, epoch_count, system.removeprefix("trainer_")]
    return {"command": list(map(str, command)), "resources": resources, "raw_text": True}


def measure_sweep(system: str, options: argparse.Namespace) -> float:
    """Prints the time and scores of `system`, and returns the elapsed seconds."""
    sweep = {
        "data": {"pairs": str(options.pairs.resolve())},
        "programs": {system: declare_program(system, options)},
        "sweep": {"relation": "all", "model": system, "seed": options.seeds},
    }
    with tempfile.TemporaryDirectory() as directory:
        sweep_path, results_path = Path(directory, "sweep.yaml"), Path(directory, "results.h5")
        sweep_path.write_text(json.dumps(sweep))
        command = [options.program.resolve(), "run", sweep_path, "--out", results_path, "--workers", options.workers]
        usage = measure_command(command)
        with h5py.File(results_path) as file:
            dev, test = (100 * file[f"jobs/{split}_f1"][:] for split in ("dev", "test"))
    print(
        f"{system}: {len(test)} jobs in {usage.wall_seconds:.1f} s; "
        f"macro-F1 on dev {dev.mean():.1f} {dev.round(1)}, on test {test.mean():.1f} {test.round(1)}",
        flush=True,
    )
    return usage.wall_seconds


def main() -> int:
    options = parse_arguments()
    cache_directory = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    os.environ.setdefault("HF_HOME", str(cache_directory / "huggingface"))  # measure_command replaces XDG_CACHE_HOME
    seconds = {system: measure_sweep(system, options) for system in options.systems}
    own_seconds = seconds.pop("transformer", None)
    speedups = {system: value / own_seconds for system, value in seconds.items() if own_seconds}
    for system, speedup in speedups.items():
        print(f"transformer is {speedup:.2f} times as fast as {system} (target {TARGET_SPEEDUP})")
    return int(any(speedup < TARGET_SPEEDUP for speedup in speedups.values()))


if __name__ == "__main__":
    sys.exit(main())
