"""The demo's pairs, for tests that create features, programs and predictions for them."""

import csv

import numpy as np
from support.sweeps import DATA

with open(DATA["pairs"], newline="") as file:
    PAIRS = list(csv.DictReader(file, delimiter="\t"))
PAIR_IDS = [pair["id"] for pair in PAIRS]
CLASSES = ["Contingency", "Expansion", "Temporal"]


def get_gold_labels(relation, pairs=PAIRS):
    """Returns whether each of `pairs` is a positive example of `relation`."""
    return np.array([relation in pair["sense"] for pair in pairs])


def get_split_pairs(split):
    return [pair for pair in PAIRS if pair["split"] == split]


def list_comparisons(tests):
    """Returns the sorted (a, b) of each row of /tests that compares two models by the default test."""
    return sorted((row["a"], row["b"]) for row in tests if row["test"] == "two_way" and row["family"] == "models")
