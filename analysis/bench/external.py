"""Measures the CPU time and peak memory of external models at two corpus sizes.

The three operations are reading a features file, running a program's jobs, and importing predictions.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from measure import measure_command

PAIR_COUNTS = (10_000, 100_000)
FEATURE_COUNT, SEED_COUNT = 768, 10
CONSTANT_PREDICTOR_AWK = 'NR == 1 { print "id,probability" > out } FNR > 1 { print $1 ",0.5" > out }'
SWEEP_YAML = f"""data: {{pairs: pairs.csv, features: {{random: features.npy}}}}
programs: {{constant: [awk, -v, "out={{out}}", '{CONSTANT_PREDICTOR_AWK}', "{{dev}}", "{{test}}"]}}
sweep: {{relation: Temporal, model: constant, seed: 1..{SEED_COUNT}}}
"""
OPERATIONS = {
    "features": ["run", "sweep.yaml", "--set", "model=random", "--dry-run"],
    "program": ["run", "sweep.yaml", "--workers", "1"],
    "import": ["import", "sweep.h5", "predictions.csv"],
}


def write_inputs(directory: Path, pair_count: int) -> None:
    """Writes the files that OPERATIONS read. `pair_count` must be a multiple of 10."""
    splits = (["train"] * 8 + ["dev", "test"]) * (pair_count // 10)
    senses, text = ["Temporal", "Expansion", "Comparison"], "some words of an argument " * 3
    rows = (f"{split},d{i // 20},{senses[i % 3]},{text}{i},{text}\n" for i, split in enumerate(splits))
    (directory / "pairs.csv").write_text("split,doc,sense,arg1,arg2\n" + "".join(rows))
    rng = np.random.default_rng(0)
    np.save(directory / "features.npy", rng.random((pair_count, FEATURE_COUNT), np.float32))
    with (directory / "predictions.csv").open("w") as file:
        file.write("system,seed,id,probability\n")
        for seed in range(1, SEED_COUNT + 1):
            file.writelines(
                f"imported,{seed},{i + 1},{rng.random():.6f}\n" for i, split in enumerate(splits) if split != "train"
            )
    (directory / "sweep.yaml").write_text(SWEEP_YAML)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the discosweep executable")
    program = parser.parse_args().program.resolve()
    for pair_count in PAIR_COUNTS:
        with tempfile.TemporaryDirectory() as directory:
            write_inputs(Path(directory), pair_count)
            print(pair_count, "pairs")
            for name, arguments in OPERATIONS.items():
                measurement = measure_command([program, *arguments], working_directory=Path(directory))
                print(f"  {name + ':':<9} {measurement.cpu_seconds:.2f} s, {measurement.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
