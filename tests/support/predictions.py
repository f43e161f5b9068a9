"""Prediction tables for the demo's pairs."""

import csv

import numpy as np


def write_table(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def generate_rows(pairs, system, seeds=(1, 2), noise_seed=0, **columns):
    """Returns noisy probabilities of Temporal for the dev and test `pairs`."""
    rng = np.random.default_rng(noise_seed)
    return [
        {"system": system, "seed": seed, "id": pair["id"], **columns}
        | {"probability": round(0.3 * ("Temporal" in pair["sense"]) + rng.uniform(0, 0.7), 4)}
        for seed in seeds
        for pair in pairs
        if pair["split"] != "train"
    ]
