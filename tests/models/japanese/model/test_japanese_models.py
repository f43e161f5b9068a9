"""The Japanese models on the synthetic sample, through `run`, `predict` and `embed`."""

import json
import shutil
import warnings
from typing import NamedTuple

import h5py
import numpy as np
import pandas as pd
import pytest
from discosweep_analysis import cli as plot_cli
from support.harness import build_mpirun_command, run_discosweep
from support.japanese import SAMPLE_DIRECTORY, parse_tsv
from support.sweeps import assert_same_results, read_table

PAPER_MODELS = ["bow", "centroid", "rae", "rae+diff", "rae+pool", "rae+pool+diff"]  # methods A to F
SENSES = ["Comparison", "Contingency", "Expansion"]
SINGLE_PAIR_TABLE = "arg1,arg2\n雨です。,傘を買う。\n"


class StoredJob(NamedTuple):
    id: str
    test_probabilities: bytes


def run_sample_sweep(directory, *overrides, output_name="results.h5", **options):
    flags = [argument for override in overrides for argument in ("--set", override)]
    return run_discosweep("run", directory / "sample.yaml", "--out", directory / output_name, *flags, **options)


def read_jobs(path):
    """Returns a StoredJob for each (model, seed)."""
    with h5py.File(path) as file:
        return {
            (job["model"], job["seed"]): StoredJob(job["id"], file[f"runs/{job['id']}/predictions/test"][:].tobytes())
            for job in read_table(path)
        }


def read_encoder_weights(path):
    """Returns the bytes of each autoencoder's encoder, by artifact id."""
    with h5py.File(path) as file:
        return {id: group["encoder"][:].tobytes() for id, group in file["shared"].items() if "encoder" in group}


def replace_text(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def sample_directory(tmp_path):
    return shutil.copytree(SAMPLE_DIRECTORY, tmp_path / "sample")


@pytest.fixture(scope="module")
def reference_results(tmp_path_factory):
    directory = shutil.copytree(SAMPLE_DIRECTORY, tmp_path_factory.mktemp("reference") / "sample")
    run_sample_sweep(directory)
    return directory / "results.h5"


def test_method_f_is_compared_with_methods_a_to_e(reference_results):
    assert len(read_jobs(reference_results)) == 7 * 3
    assert len(set(read_encoder_weights(reference_results).values())) == 3
    comparisons = {(row["class"], row["a"], row["b"]) for row in read_table(reference_results, "tests")}
    for sense in "", *SENSES:
        assert {(sense, PAPER_MODELS[-1], other) for other in PAPER_MODELS[:-1]} <= comparisons
    assert "pseudo-implicit" in run_discosweep("report", reference_results).stdout


def test_results_are_bit_identical_with_mpi_and_resume(reference_results, sample_directory):
    results_path = sample_directory / "results.h5"
    run_sample_sweep(sample_directory, "model=rae", launcher=build_mpirun_command(3))
    first_weights = read_encoder_weights(results_path)
    run_sample_sweep(sample_directory, launcher=build_mpirun_command(2))
    assert_same_results(results_path, reference_results)
    assert read_encoder_weights(results_path) == first_weights == read_encoder_weights(reference_results)


def test_autoencoder_is_independent_of_held_out_dialogues(reference_results, sample_directory):
    with h5py.File(reference_results) as file:
        held_out_ids = set(file["examples/test/doc"].asstr()) | set(file["examples/dev/doc"].asstr())
    chat_path = sample_directory / "chat.jsonl"
    lines = chat_path.read_text().splitlines(keepends=True)
    chat_path.write_text("".join(line for line in lines if str(json.loads(line)["id"]) not in held_out_ids))
    run_sample_sweep(sample_directory, "model=rae")
    assert read_encoder_weights(sample_directory / "results.h5") == read_encoder_weights(reference_results)


@pytest.mark.sanitize
def test_user_trees_replace_parser(reference_results, sample_directory):
    trees = (
        run_discosweep("parse", sample_directory / name, "--treebank", sample_directory / "trees.cabocha").stdout
        for name in ("chat.tsv", "chat.jsonl")
    )
    trees_path = sample_directory / "user.cabocha"
    trees_path.write_text("".join(trees))
    replace_text(sample_directory / "sample.yaml", "treebank: trees.cabocha", "trees: user.cabocha")
    run_sample_sweep(sample_directory, "model=rae+pool+diff", "seed=1")
    actual, expected = (
        read_jobs(path)["rae+pool+diff", 1] for path in (sample_directory / "results.h5", reference_results)
    )
    assert actual.test_probabilities == expected.test_probabilities

    replace_text(trees_path, "カレー\t", "うどん\t")
    message = run_sample_sweep(sample_directory, output_name="other.h5", status=2).stderr
    assert '"trees" has no tree for the sentence' in message and "カレー" in message


def test_test_split_is_balanced_only_for_mined_pairs(sample_directory):
    def count_test_senses(output_name):
        with h5py.File(sample_directory / output_name) as file:
            return sorted(np.unique(file["examples/test/sense"][:], return_counts=True)[1])

    def read_task_name(output_name):
        with h5py.File(sample_directory / output_name) as file:
            return file.attrs["task"]

    with (sample_directory / "chat.tsv").open("a") as table:
        table.write("mined-99\ttest\t99\t雨です。\t走ります。\tComparison\tでも\tsentence\n")
    run_sample_sweep(sample_directory, "model=bow", output_name="balanced.h5")
    run_sample_sweep(sample_directory, "model=bow", "balance_test=false", output_name="unbalanced.h5")
    assert (count_test_senses("balanced.h5"), count_test_senses("unbalanced.h5")) == ([4, 4, 4], [4, 4, 5])
    assert read_task_name("balanced.h5") == "pseudo-implicit"

    for split in "train", "dev":
        mined = run_discosweep("mine", sample_directory / "chat.jsonl", "--language", "ja", "--split", split)
        (sample_directory / f"{split}.tsv").write_text(mined.stdout)
    rows = "雨。,傘。,Contingency\n朝。,夜。,Comparison\n犬。,猫。,Expansion\n山。,海。,Expansion\n"
    (sample_directory / "labelled.csv").write_text("arg1,arg2,sense\n" + rows)
    split_paths = "pairs: {train: train.tsv, dev: dev.tsv, test: labelled.csv}"
    replace_text(sample_directory / "sample.yaml", "pairs: chat.tsv", split_paths)
    run_sample_sweep(sample_directory, "model=bow", output_name="labelled.h5")
    assert count_test_senses("labelled.h5") == [1, 1, 2]
    assert read_task_name("labelled.h5") == ""


def test_each_fold_trains_separate_autoencoder(sample_directory):
    run_sample_sweep(sample_directory, "model=rae", "seed=1", "folds=4", "word_dim=4")
    assert len(set(read_encoder_weights(sample_directory / "results.h5").values())) == 4


@pytest.mark.parametrize(
    ("file_name", "old", "new", "substrings"),
    [
        ("chat.tsv", "\t靴も濡れました。", "\t" + "靴" * 4000, ["chat.tsv:4: arg2: ", "12000 bytes"]),
        ("sample.yaml", "treebank:", "#", ['"rae"', '"treebank"']),
        ("sample.yaml", "rae+diff,", "diff,", ['"diff"', '"rae"']),
    ],
    ids=["long_argument", "no_treebank", "diff_without_rae"],
)
def test_run_rejects_invalid_input(sample_directory, file_name, old, new, substrings):
    replace_text(sample_directory / file_name, old, new)
    message = run_sample_sweep(sample_directory, status=2).stderr
    assert all(substring in message for substring in substrings), message
    assert not (sample_directory / "results.h5").exists()


@pytest.mark.parametrize(
    "model", [*PAPER_MODELS[:-1], pytest.param(PAPER_MODELS[-1], marks=pytest.mark.sanitize), "cut"]
)
def test_predict_reproduces_stored_probabilities(reference_results, model):
    job = read_jobs(reference_results)[model, 2]
    pairs = [row for row in parse_tsv((SAMPLE_DIRECTORY / "chat.tsv").read_text()) if row["split"] == "test"]
    table = "arg1,arg2\n未知のﾊﾟﾝﾀﾞ😀,走る\n" + "".join(f"{pair['arg1']},{pair['arg2']}\n" for pair in pairs)
    rows = parse_tsv(run_discosweep("predict", reference_results, "-", "--job", job.id, input=table).stdout)
    probabilities = np.array([[float(row[sense]) for sense in SENSES] for row in rows])
    assert probabilities[0].sum() == pytest.approx(1, abs=1e-5)
    assert probabilities[1:].ravel() == pytest.approx(np.frombuffer(job.test_probabilities, np.float32), abs=1e-5)


@pytest.mark.parametrize(
    ("id_column", "name", "replacement"),
    [
        ("text_id", "vocabulary", None),
        ("text_id", "corpus_words", None),
        ("text_id", "corpus_words", [10**12]),
        ("text_id", "dictionary", None),
        ("text_id", "head_weights", [0.5]),
        ("autoencoder_id", "encoder", None),
        ("autoencoder_id", "encoder", [[0.5]]),
    ],
)
def test_predict_rejects_invalid_shared_array(reference_results, tmp_path, id_column, name, replacement):
    path = tmp_path / "self-contained.h5"
    run_discosweep("merge", path, reference_results)
    job = next(job for job in read_table(path) if job["model"] == "rae")
    with h5py.File(path, "r+") as file:
        group = file[f"shared/{job[id_column]}"]
        del group[name]
        if replacement is not None:
            group[name] = replacement
    message = run_discosweep("predict", path, "-", "--job", job["id"], input=SINGLE_PAIR_TABLE, status=2).stderr
    assert job[id_column] in message and name in message


def test_predict_rejects_tree_model_without_stored_parser(reference_results, tmp_path):
    path = tmp_path / "self-contained.h5"
    run_discosweep("merge", path, reference_results)
    job = next(job for job in read_table(path) if job["model"] == "rae")
    with h5py.File(path, "r+") as file:
        for name in "dictionary", "chunk_weights", "head_weights":
            del file[f"shared/{job['text_id']}/{name}"]
    result = run_discosweep("predict", path, "-", "--job", job["id"], input=SINGLE_PAIR_TABLE, status=2)
    assert f"{job['text_id']} has no parser" in result.stderr


def test_word_order_changes_rae_vector_but_not_centroid(reference_results, tmp_path):
    text = "野球よりもサッカーが好きです\nサッカーよりも野球が好きです\n\n会社に傘を忘れた\n犬を飼っています\n"
    points_path = tmp_path / "points.tsv"
    points_path.write_text(run_discosweep("embed", reference_results, "-", "--full", input=text).stdout)
    points = pd.read_csv(points_path, sep="\t").set_index("method")
    centroids, rae_vectors = (points.loc[method, "v1":].to_numpy() for method in ("centroid", "rae"))
    assert (centroids[0] == centroids[1]).all()
    assert np.linalg.norm(rae_vectors[0] - rae_vectors[1]) > 1e-3

    left_vectors, singular_values, _ = np.linalg.svd(rae_vectors - rae_vectors.mean(axis=0), full_matrices=False)
    expected_components = abs(left_vectors * singular_values)[:, :2]
    assert abs(points.loc["rae", "pc1":"pc2"].to_numpy()) == pytest.approx(expected_components, abs=1e-5)
    explained_variance = singular_values[0] ** 2 / (singular_values**2).sum()
    assert points.loc["rae", "share1"].iloc[0] == pytest.approx(explained_variance, abs=1e-4)

    with warnings.catch_warnings(action="error", category=UserWarning):  # a missing glyph is a UserWarning
        assert plot_cli.main(["sentences", str(points_path)]) == 0
    assert (tmp_path / "points-figures/sentences.pdf").exists()
    assert plot_cli.main(["sentences", str(SAMPLE_DIRECTORY / "chat.tsv")]) == 2
