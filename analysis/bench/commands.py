"""Measures every command at a typical input size and at ten times that size.

Exits with status 1 if the time or the memory of a command increases by a factor of more than 12.
"""

import argparse
import lzma
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from english_sweeps import GDTB_PAIR_COUNT, create_argument_parser, generate_corpus, write_sweep
from measure import Command, Measurement, measure_command

LARGE_SCALE = 10
MAX_GROWTH_FACTOR = 12
BASE_WORD_TYPE_COUNT, LARGE_WORD_TYPE_COUNT = 15_000, 35_000
SHORT_TRAINING_SETTINGS = {"max_epochs": 1, "transe_epochs": 5}

NamedMeasurements = Iterator[tuple[str, Measurement]]


def measure_once(command: Command) -> Measurement:
    return measure_command(command, core_count=1)


def measure_best_of_two(command: Command) -> Measurement:
    return min(measure_once(command), measure_once(command))


def measure_pair_scaling(options: argparse.Namespace, directory: Path, scale: int) -> NamedMeasurements:
    """Measures the commands whose cost depends on the number of pairs."""
    program, results_path = options.program, directory / "pairs.h5"
    word_type_count = LARGE_WORD_TYPE_COUNT if scale > 1 else BASE_WORD_TYPE_COUNT
    pairs_path = generate_corpus(directory / "pairs.tsv", options, scale * GDTB_PAIR_COUNT, word_type_count)
    untagged_path = directory / "untagged.tsv"
    untagged_path.write_text("".join(line.rsplit("\t", 2)[0] + "\n" for line in pairs_path.read_text().splitlines()))
    axes = {"relation": "Temporal", "seed": "1..2", "model": ["word", "word+frame"], **SHORT_TRAINING_SETTINGS}
    sweep_path = write_sweep(directory / "pairs.yaml", options, axes, pairs_path)
    yield "run, up to its first job", measure_best_of_two([program, "run", sweep_path, "--dry-run"])
    yield "run, four one-epoch jobs", measure_once([program, "run", sweep_path, "--out", results_path])
    yield "report, by pairs", measure_best_of_two([program, "report", results_path])
    yield "corpus", measure_best_of_two([program, "corpus", pairs_path])
    yield "corpus with tagging", measure_once([program, "corpus", untagged_path, "--framenet", options.framenet])
    yield "predict", measure_best_of_two([program, "predict", results_path, pairs_path, "--model", "word+frame"])
    yield "explain", measure_once([program, "explain", results_path])


def measure_job_scaling(options: argparse.Namespace, directory: Path, scale: int) -> NamedMeasurements:
    """Measures the commands whose cost depends on the number of jobs."""
    program, results_path = options.program, directory / "jobs.h5"
    axes = {"relation": ["Temporal", "Contingency"], "seed": f"1..{2 * scale}", **SHORT_TRAINING_SETTINGS}
    run_command = [program, "run", write_sweep(directory / "jobs.yaml", options, axes), "--out", results_path]
    measure_command(run_command, core_count=2)
    yield "run, with all jobs finished", measure_best_of_two(run_command)
    yield "run's final merge", measure_once([*run_command, "--set", "margin=1%"])
    yield "report, by jobs", measure_best_of_two([program, "report", results_path])
    yield "status", measure_best_of_two([program, "status", results_path])
    merges = sorted(measure_once([program, "merge", directory / f"merged{i}.h5", results_path]) for i in range(3))
    yield "merge", merges[1]
    plot_command = [sys.executable, "-m", "discosweep_analysis", results_path, "--out", directory / "figures"]
    yield "discosweep-plot", measure_once(plot_command)


def measure_text_scaling(options: argparse.Namespace, directory: Path, scale: int) -> NamedMeasurements:
    """Measures `mine`. The English text comes from the corpus that measure_pair_scaling wrote to `directory`."""
    if options.chat:
        with lzma.open(options.chat, "rt") if options.chat.suffix == ".xz" else options.chat.open() as file:
            lines = file.readlines()
        chat_path = directory / "chat.jsonl"
        chat_path.write_text("".join(lines[: len(lines) // LARGE_SCALE * scale]))
        yield "mine, Japanese", measure_best_of_two([options.program, "mine", chat_path, "--language", "ja"])
    rows = [line.split("\t") for line in (directory / "pairs.tsv").read_text().splitlines()[1:]]
    text_path = directory / "text.txt"
    text_path.write_text(
        "".join(f"{row[3]} . {'However , ' * (i % 3 == 0)}{row[4]} .\n\n" for i, row in enumerate(rows))
    )
    yield "mine, English", measure_best_of_two([options.program, "mine", text_path, "--language", "en"])


def measure_all_commands(options: argparse.Namespace, scale: int) -> dict[str, Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        return {
            name: measurement
            for measure_group in (measure_pair_scaling, measure_job_scaling, measure_text_scaling)
            for name, measurement in measure_group(options, Path(directory), scale)
        }


def main() -> int:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--chat", type=Path, help="Japanese dialogues as JSON lines, for `mine`")
    options = parser.parse_args()
    base_measurements, large_measurements = measure_all_commands(options, 1), measure_all_commands(options, LARGE_SCALE)
    any_target_missed = False
    print(f"{'':<30} {'seconds':^22} {'megabytes':^18}")
    for name, base in base_measurements.items():
        large = large_measurements[name]
        time_growth, memory_growth = large.wall_seconds / base.wall_seconds, large.peak_megabytes / base.peak_megabytes
        is_missed = max(time_growth, memory_growth) > MAX_GROWTH_FACTOR
        any_target_missed |= is_missed
        print(
            f"{name:<30} {base.wall_seconds:6.2f} {large.wall_seconds:6.2f} {time_growth:5.1f}x  "
            f"{base.peak_megabytes:5.0f} {large.peak_megabytes:5.0f} {memory_growth:5.1f}x{'  MISSED' * is_missed}"
        )
    return int(any_target_missed)


if __name__ == "__main__":
    sys.exit(main())
