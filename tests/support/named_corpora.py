"""Sweeps with `corpora:` on parts of the demo's synthetic sample."""

import csv
import json

from support.external import PAIRS
from support.harness import run_discosweep
from support.sweeps import DATA, SMALL

PART_COUNT = 3


def list_part(index, splits=("train", "dev", "test")):
    """Returns one of PART_COUNT disjoint parts of the sample. All parts number their pairs and documents alike."""
    pairs = [pair for pair in PAIRS[index::PART_COUNT] if pair["split"] in splits]
    return [pair | {"id": f"p{i}"} for i, pair in enumerate(pairs)]


def write_pairs(path, pairs):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, pairs[0], delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(pairs)
    return str(path)


def write_parts(directory):
    """Writes the corpora a and b, and c, which has only test pairs. Returns their entries of `corpora:`."""
    parts = {"a": list_part(0), "b": list_part(1), "c": list_part(2, ["test"])}
    return {name: {"pairs": write_pairs(directory / f"{name}.tsv", pairs)} for name, pairs in parts.items()}


def run_corpora(out, corpora, *flags, top=(), status=0, **settings):
    """Runs SMALL, updated by `settings`, on `corpora`. Returns the CompletedProcess."""
    data = {key: value for key, value in DATA.items() if key != "pairs"}
    sweep = {key: value for key, value in (SMALL | {"seed": "1..2"} | settings).items() if value is not None}
    path = out.with_suffix(".yaml")
    path.write_text(json.dumps({"data": data, "corpora": corpora, "sweep": sweep} | dict(top), indent=1, default=str))
    return run_discosweep("run", path, "--out", out, "--workers", 1, *flags, status=status)
