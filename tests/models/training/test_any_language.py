"""Corpora in other languages and with other label sets, which need no file but the pairs."""

import json
import random

import h5py
import numpy as np
import pytest
from support.corpora import parse_table, write_file
from support.harness import run_discosweep
from support.sweeps import read_table


def run_sweep(directory, rows, **settings):
    """`rows` are (split, label, arg1, arg2)."""
    lines = ["split\tlabel\targ1\targ2", *("\t".join(row) for row in rows)]
    data = {
        "pairs": str(write_file(directory / "pairs.tsv", "\n".join(lines) + "\n")),
        "classes": "auto",
        "vectors": "none",
    }
    sweep = {"relation": "all", "model": ["bow", "word"], "seed": 1, "word_dim": 16, "rate": 0.01, "max_epochs": 20}
    sweep = {name: value for name, value in (sweep | settings).items() if value is not None}
    path = write_file(directory / "sweep.yaml", json.dumps({"data": data, "sweep": sweep}))
    return run_discosweep("run", path, "--out", directory / "out.h5", "--workers", 1)


@pytest.mark.parametrize(
    ("letters", "separator"),
    [("天地人山川日月火水木金土", ""), ("天地人山川日月火水木金土", " "), ("กขคงจฉชซญดตถ", ""), ("абвгдежзиклм", " ")],
)
def test_words_are_found_in_any_script(tmp_path, letters, separator):
    generator, rows = random.Random(0), []
    for split in ["train"] * 150 + ["dev"] * 40 + ["test"] * 40:
        label = generator.randrange(2)
        texts = [
            [*generator.choices(letters[2:], k=3), letters[label], *generator.choices(letters[2:], k=3)] for _ in "12"
        ]
        rows.append((split, f"class{label}", *map(separator.join, texts)))
    result = run_sweep(tmp_path, rows)
    assert ("each character as a word" in result.stdout + result.stderr) == (not separator)
    new_pair = write_file(tmp_path / "new.tsv", "arg1\targ2\n" + "\t".join(rows[-1][2:]) + "\n")
    for job in read_table(tmp_path / "out.h5"):
        assert job["test_accuracy"] > 0.8
        (row,) = parse_table(run_discosweep("predict", tmp_path / "out.h5", new_pair, "--job", job["id"]).stdout)
        with h5py.File(tmp_path / "out.h5") as file:
            assert float(row["class1"]) == pytest.approx(file[f"runs/{job['id']}/predictions/test"][-1, 1], abs=1e-5)


def create_many_classes():
    """Returns 40 classes, each revealed by one word. The test split has none of the class c00."""
    splits = ["train"] * 4 + ["dev", "test"]
    rows = [(split, f"c{k:02}", f"w{k}", f"v{i}") for k in range(40) for i, split in enumerate(splits)]
    return [row for row in rows if row[:2] != ("test", "c00")]


def test_macro_f1_excludes_a_class_without_test_pairs(tmp_path):
    result = run_sweep(tmp_path, create_many_classes(), model="bow", seed="1..2")
    assert "the test split has no pair of c00," in result.stderr
    assert {job["test_f1"] for job in read_table(tmp_path / "out.h5")} == {1}
    assert [row["f1"] for row in read_table(tmp_path / "out.h5", "summary/systems")] == [1]
    assert "c00" not in {row["class"] for row in read_table(tmp_path / "out.h5", "tests")}


def test_default_relations_omit_a_class_without_test_pairs(tmp_path):
    run_sweep(tmp_path, create_many_classes()[:23], model="bow", relation=None)
    assert sorted(job["relation"] for job in read_table(tmp_path / "out.h5")) == ["c01", "c02", "c03"]


@pytest.mark.parametrize("relation", ["all", "c01"])
def test_job_trains_without_some_classes(tmp_path, relation):
    run_sweep(
        tmp_path, create_many_classes(), relation=relation, train_fraction=0.02, balance=[True, False], max_epochs=2
    )
    assert len(read_table(tmp_path / "out.h5")) == 4


def test_network_without_balance_learns_the_class_frequencies(tmp_path):
    splits = ["train"] * 400 + ["dev"] * 50 + ["test"] * 50
    rows = [(split, "rare" if i % 10 == 0 else "common", "same", f"u{i}") for i, split in enumerate(splits)]
    run_sweep(tmp_path, rows, model="word", balance=[True, False], arguments="arg1", max_epochs=1, batch=4)
    with h5py.File(tmp_path / "out.h5") as file:
        for job in read_table(tmp_path / "out.h5"):
            assert job["examples"] == (80 if job["balance"] else 400)
            rare_probability = np.mean(file[f"runs/{job['id']}/predictions/test"][:, 1])
            assert rare_probability == pytest.approx(0.5 if job["balance"] else 0.1, abs=0.12)
