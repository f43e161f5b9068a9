"""The sweeps of tests/compatibility, and the results that a released program wrote for them.

To record a release: `DISCOSWEEP_BUILD=ITS_BUILD PYTHONPATH=tests python -m support.released_files WORK_DIRECTORY OUT`.
"""

import csv
import io
import json
import lzma
import shutil
import sys
from pathlib import Path

import numpy as np
from support.harness import ROOT, run_discosweep
from support.sweeps import DEMO

COMPATIBILITY = ROOT / "tests/compatibility"
CASES = ["binary", "folds", "program", "import", "japanese"]
# The models of each case that have weights, and so can predict.
PREDICTING_MODELS = {
    "binary": ["frame", "word", "word+frame", "lengths+frame"],
    "folds": ["word+frame"],
    "import": ["word"],
    "japanese": ["bow", "centroid", "rae+pool+diff", "cut"],
}
NEW_PAIR_COUNT = 8


def write_inputs(directory):
    """Writes every sweep file and its inputs into `directory`."""
    for source in (DEMO, ROOT / "tests/models/japanese/sample", COMPATIBILITY / "sweeps"):
        shutil.copytree(source, directory, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.h5*"))
    with open(directory / "synthetic-pairs.tsv") as file:
        pairs = list(csv.DictReader(file, delimiter="\t"))
    lengths = np.array([[len(pair["arg1"]), len(pair["arg2"])] for pair in pairs], dtype=np.float32)
    np.save(directory / "lengths.npy", lengths)
    np.save(directory / "new-lengths.npy", lengths[:NEW_PAIR_COUNT])
    for source, name in (("synthetic-pairs.tsv", "new-pairs.tsv"), ("chat.tsv", "new-chat.tsv")):
        lines = (directory / source).read_text().splitlines(keepends=True)
        (directory / name).write_text("".join(lines[: NEW_PAIR_COUNT + 1]))
    rows = [
        f"theirs,{seed},{pair['id']},{(len(pair['arg2']) + seed * index) % 11 / 10}\n"
        for seed in (1, 2, 3)
        for index, pair in enumerate(pairs)
        if pair["split"] != "train"
    ]
    (directory / "predictions.csv").write_text("system,seed,id,probability\n" + "".join(rows))


def run_case(case, directory):
    """Runs the sweep of `case` into CASE.h5 and returns that path."""
    run_discosweep("run", f"{case}.yaml", cwd=directory)
    if case == "import":
        run_discosweep("import", "import.h5", "predictions.csv", cwd=directory)
    return directory / f"{case}.h5"


def read_report(case, directory, *options):
    return json.loads(run_discosweep("report", f"{case}.h5", "--format", "json", *options, cwd=directory).stdout)


def predict_new_pairs(case, model, directory):
    """Returns the output of `predict` as a list of dicts. The input paths that CASE.h5 stores need not exist."""
    options = ["new-chat.tsv", "--vectors", "ja.vec"] if case == "japanese" else ["new-pairs.tsv"]
    options += ["--features", "lengths=new-lengths.npy"] if "lengths" in model else []
    output = run_discosweep("predict", f"{case}.h5", *options, "--model", model, cwd=directory).stdout
    return list(csv.DictReader(io.StringIO(output), delimiter="\t"))


def record_release(directory, output_directory):
    write_inputs(directory)
    for case in CASES:
        (output_directory / f"{case}.h5.xz").write_bytes(lzma.compress(run_case(case, directory).read_bytes()))
        predictions = {model: predict_new_pairs(case, model, directory) for model in PREDICTING_MODELS.get(case, [])}
        output = {"report": read_report(case, directory), "predictions": predictions}
        (output_directory / f"{case}.json.xz").write_bytes(lzma.compress(json.dumps(output).encode()))


if __name__ == "__main__":
    record_release(Path(sys.argv[1]), Path(sys.argv[2]))
