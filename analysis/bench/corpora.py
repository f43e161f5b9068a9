"""Measures how time and memory grow with the number of corpora, which share one vectors file.

Each corpus is a different random sample of nine tenths of the pairs of --pairs, a pair table.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from pathlib import Path

from measure import measure_command

CORPUS_COUNTS = (3, 30)
MAX_GROWTH = 1.1  # of time or memory, relative to the growth in the number of corpora


def write_sweep(directory: Path, options: argparse.Namespace, corpus_count: int) -> Path:
    header, *lines = options.pairs.read_text().splitlines(keepends=True)
    corpora = {}
    for index in range(corpus_count):
        path, rng = directory / f"{index}.tsv", random.Random(index)
        path.write_text(header + "".join(line for line in lines if rng.random() < 0.9))
        corpora[f"corpus{index}"] = {"pairs": str(path)}
    sweep = {
        "data": {"vectors": str(options.vectors.resolve())},
        "corpora": corpora,
        "sweep": {"relation": "Temporal", "model": "word", "seed": "1..2", "max_epochs": 1},
        "keep_weights": "none",
    }
    path = directory / "sweep.yaml"
    path.write_text(json.dumps(sweep))
    return path


def measure_sweep(options: argparse.Namespace, corpus_count: int) -> tuple[float, float]:
    """Prints one line, and returns the CPU seconds and the peak megabytes."""
    with tempfile.TemporaryDirectory() as name:
        sweep_path = write_sweep(Path(name), options, corpus_count)
        command = [options.program, "run", sweep_path, "--out", Path(name) / "results.h5", "--workers", 1]
        summary = measure_command([*command, "--dry-run"], capture_stdout=True).stdout
        measurement = measure_command(command)
    print(
        f"{corpus_count:3} corpora: {measurement.cpu_seconds:6.1f} CPU s, {measurement.peak_megabytes:5.0f} MB peak,",
        *re.findall(r"[\d.]+\W\wB of shared data", summary),
        flush=True,
    )
    return measurement.cpu_seconds, measurement.peak_megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/discosweep"))
    parser.add_argument("--pairs", type=Path, required=True)
    parser.add_argument("--vectors", type=Path, required=True)
    options = parser.parse_args()
    small, large = (measure_sweep(options, count) for count in CORPUS_COUNTS)
    max_ratio = MAX_GROWTH * CORPUS_COUNTS[1] / CORPUS_COUNTS[0]
    ratios = [large_value / small_value for small_value, large_value in zip(small, large, strict=True)]
    print(f"growth: {ratios[0]:.1f} in time and {ratios[1]:.1f} in memory; target at most {max_ratio:.0f}")
    return int(max(ratios) > max_ratio)


if __name__ == "__main__":
    sys.exit(main())
