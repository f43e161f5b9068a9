"""Checks the Japanese targets: parser accuracy, parser speed against MeCab, and autoencoder speed against PyTorch.

Times are CPU seconds (user and system) on one core. Requires `make test-programs`, and the programs mecab and fasttext.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import measure_command

MIN_HEAD_ACCURACY_PERCENT = 88
MAX_SLOWDOWN_FROM_MECAB = 2.5
MIN_SPEEDUP_OVER_PYTORCH = 4
MAX_RELATIVE_LOSS_DIFFERENCE = 0.05
JUMAN_DICTIONARY = "/var/lib/mecab/dic/juman-utf8"
AUTOENCODER_DRIVER = "tests/models/japanese/rae/autoencoder_driver"  # in the build directory

# Runs the baseline script with its timer replaced by CPU time, which the driver reports too.
CPU_TIME_WRAPPER = """import runpy, sys, time
time.perf_counter = time.process_time
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")"""


def run_single_threaded(*command: object) -> str:
    """Returns the standard output of `command`."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.check_output([str(argument) for argument in command], text=True, env=environment)


def check_parser_accuracy(program: Path, treebank: Path) -> bool:
    table = run_single_threaded(program, "parse", "--treebank", treebank, "--evaluate", "test")
    print(table, end="")
    scores = dict(line.split("\t") for line in table.splitlines())
    return float(scores["head accuracy, gold bunsetsu"]) >= MIN_HEAD_ACCURACY_PERCENT


def check_parser_speed(program: Path, treebank: Path, text_path: Path, directory: Path) -> bool:
    sentences_path = directory / "sentences.txt"
    sentences_path.write_text(run_single_threaded(program, "parse", text_path, "--format", "sentences"))
    mecab_seconds = measure_command(["mecab", "-d", JUMAN_DICTIONARY, sentences_path]).cpu_seconds
    parser_seconds = measure_command([program, "parse", sentences_path, "--treebank", treebank]).cpu_seconds
    print(
        f"text to trees, including parser training: {parser_seconds:.1f} s; mecab: {mecab_seconds:.1f} s; "
        f"ratio {parser_seconds / mecab_seconds:.2f}"
    )
    return parser_seconds <= MAX_SLOWDOWN_FROM_MECAB * mecab_seconds


def write_training_trees(program: Path, treebank: Path, directory: Path) -> None:
    """Writes the repaired train split as train.knp, which both implementations read, and its words as train.txt."""
    document_ids = (treebank / "id/train.id").read_text().split()
    original_path = directory / "original.knp"
    original_path.write_text("".join((treebank / "knp" / id[:8] / f"{id}.knp").read_text() for id in document_ids))
    with (directory / "train.knp").open("w") as trees_file, (directory / "train.txt").open("w") as words_file:
        for line in run_single_threaded(program, "parse", "--trees", original_path).split("\n")[:-1]:
            word, tab, _ = line.partition("\t")
            if tab:
                print(word, "* * * 0 * 0 * 0 * 0", file=trees_file)
                print(word, end=" ", file=words_file)
            elif line == "EOS":
                print(line, file=trees_file)
                print(file=words_file)
            else:
                print("*", line.split()[2], file=trees_file)


def check_autoencoder_speed(build_directory: Path, baseline: Path, python: str, directory: Path) -> bool:
    """Requires the files of write_training_trees in `directory`."""
    trees_path, vectors_path = directory / "train.knp", directory / "ja.vec"
    flags = ["-dim", 100, "-minCount", 2, "-maxn", 0, "-thread", 1, "-verbose", 0]
    run_single_threaded("fasttext", "skipgram", "-input", directory / "train.txt", "-output", directory / "ja", *flags)
    discosweep = json.loads(run_single_threaded(build_directory / AUTOENCODER_DRIVER, trees_path, vectors_path, 1))
    output = run_single_threaded(
        python, "-c", CPU_TIME_WRAPPER, baseline, "--trees", trees_path, "--vectors", vectors_path
    )
    epochs = [json.loads(line) for line in output.splitlines()]
    pytorch = {
        "sentences": epochs[0]["sentences"],
        "losses": [epoch["loss_per_sentence"] for epoch in epochs],
        "seconds": sum(epoch["seconds"] for epoch in epochs),
    }
    for name, result in (f"discosweep ({discosweep['kernels']})", discosweep), ("PyTorch", pytorch):
        result["throughput"] = result["sentences"] * len(epochs) / result["seconds"]
        losses = ", ".join(f"{loss:.2f}" for loss in result["losses"])
        print(f"{name}: {result['sentences']} trees, {result['throughput']:.0f} per second, loss by epoch {losses}")
    speedup = discosweep["throughput"] / pytorch["throughput"]
    loss_difference = discosweep["losses"][-1] / pytorch["losses"][-1] - 1
    print(f"speedup {speedup:.2f}; the final loss differs by {loss_difference:+.1%}")
    return bool(speedup >= MIN_SPEEDUP_OVER_PYTORCH and abs(loss_difference) <= MAX_RELATIVE_LOSS_DIFFERENCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--treebank", type=Path, default=Path("data/wikipedia-trees"))
    parser.add_argument("--text", type=Path, default=Path("data/chat"))
    parser.add_argument("--baseline", type=Path, help="torch_rae.py; without it, the autoencoder is skipped")
    parser.add_argument("--python", default=sys.executable, help="a Python interpreter that has PyTorch")
    options = parser.parse_args()
    program = options.build / "discosweep"
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        targets_met = {
            "head accuracy": check_parser_accuracy(program, options.treebank),
            "parser speed": check_parser_speed(program, options.treebank, options.text, directory),
        }
        if options.baseline:
            write_training_trees(program, options.treebank, directory)
            targets_met["autoencoder"] = check_autoencoder_speed(
                options.build, options.baseline, options.python, directory
            )
    for name, is_met in targets_met.items():
        print(f"{name}: {'met' if is_met else 'MISSED'}")
    return 0 if all(targets_met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
