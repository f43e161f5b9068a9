"""A sweep with many classes and imported systems, for the figures and the HTML page."""

import csv

import numpy as np
from support.external import PAIRS
from support.harness import run_discosweep
from support.named_corpora import write_pairs
from support.sweeps import write_sweep

CLASS_NAMES = sorted(
    [
        *("Asynchronous", "Synchronous", "Cause", "Pragmatic cause", "Contrast", "Concession", "Conjunction"),
        *("Instantiation", "Level-of-detail", "Alternative", "List", "Condition+SpeechAct"),
    ]
)


def run_imported_study(directory, system_names, top=()):
    """Trains `word` on CLASS_NAMES, and imports two seeds of each of `system_names`. Returns the results path."""
    rng = np.random.default_rng(1)
    gold_classes = rng.integers(len(CLASS_NAMES), size=len(PAIRS))
    pairs = [pair | {"sense": CLASS_NAMES[k]} for pair, k in zip(PAIRS, gold_classes, strict=True)]
    data = {"pairs": write_pairs(directory / "pairs.tsv", pairs), "classes": CLASS_NAMES}
    sweep_path = write_sweep(directory / "sweep.yaml", data, top, relation="all", model="word", seed="1..2")
    results_path = directory / "study.h5"
    run_discosweep("run", sweep_path, "--out", results_path, "--workers", 1)
    with open(directory / "predictions.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["system", "seed", "id", *CLASS_NAMES])
        for system_index, name in enumerate(system_names):
            for seed in 1, 2:
                weights = rng.exponential(size=(len(pairs), len(CLASS_NAMES)))
                weights[np.arange(len(pairs)), gold_classes] += 1 + system_index / 10
                rows = zip(pairs, weights / weights.sum(axis=1, keepdims=True), strict=True)
                writer.writerows([name, seed, pair["id"], *row] for pair, row in rows if pair["split"] != "train")
    run_discosweep("import", results_path, directory / "predictions.csv")
    return results_path
