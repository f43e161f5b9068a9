"""End-to-end tests of the English models, which recompute the stored results with NumPy."""

import csv
import shutil

import h5py
import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from support.harness import run_discosweep
from support.sweeps import DATA, assert_same_results, read_dataset, read_table, write_sweep

with open(DATA["pairs"], newline="") as pair_file:
    PAIRS = list(csv.DictReader(pair_file, delimiter="\t"))


def generate_splitmix(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield z ^ z >> 31


def build_word_vectors(shared, weights, seed):
    vectors = shared["vectors"][:].astype(float)
    for word in np.flatnonzero(shared["known"][:] == 0):
        stream = generate_splitmix(int(shared["keys"][word]) ^ next(generate_splitmix(seed)))
        uniforms = np.array([(next(stream) >> 11) / 2**53 for _ in vectors[word]])
        vectors[word] = (2 * uniforms - 1) * shared["spread"][0] * 3**0.5
    if "word_rows" in weights:
        vectors[weights["word_rows"]] = weights["word_vectors"]
    return dict(zip(read_dataset(shared["vocabulary"]), vectors, strict=True))


def encode_words(pair, vectors):
    arguments = [np.array([vectors[token] for token in pair[argument].split()]) for argument in ("arg1", "arg2")]
    pooled = np.tanh(
        np.concatenate([pool(argument, 0) for argument in arguments for pool in (np.mean, np.min, np.max)])
    )
    return pooled / np.linalg.norm(pooled)


def compute_softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def encode_frames(pair, vectors, weights):
    left, right = ([vectors[frame] for frame in pair[argument].split()] for argument in ("frames1", "frames2"))
    x = np.array([np.concatenate([f, g, f - g]) for f in left for g in right])
    return (
        compute_softmax(np.tanh(x @ weights["attention"] + weights["attention_bias"]) @ weights["attention_score"]) @ x
    )


def recompute_probabilities(file, job, pairs):
    weights = {name: array[:] for name, array in file[f"runs/{job['id']}/weights"].items()}
    hidden = np.tile(weights["hidden_bias"].astype(float), (len(pairs), 1))
    if "word" in job["model"]:
        vectors = build_word_vectors(file["shared"][job["words_id"]], weights, job["seed"])
        hidden += np.array([encode_words(pair, vectors) for pair in pairs]) @ weights["hidden_from_word"]
    if "frame" in job["model"]:
        names, rows = file[f"shared/{job['framenet_id']}/frames"], file[f"shared/{job['transe_id']}/frame_vectors"]
        vectors = dict(zip(read_dataset(names), rows[:].astype(float), strict=True))
        hidden += np.array([encode_frames(pair, vectors, weights) for pair in pairs]) @ weights["hidden_from_frame"]
    classes = np.array([compute_softmax(row) for row in np.tanh(hidden) @ weights["output"] + weights["output_bias"]])
    return classes if job["relation"] == "all" else classes[:, 1]


@pytest.fixture(scope="module")
def results_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("english")
    settings = {"relation": ["Temporal", "Contingency.Cause", "all"], "seed": 2, "max_epochs": 12, "patience": 3}
    sweep = write_sweep(directory / "s.yaml", word_dim=[5, 12], tune_words=[True, False], **settings)
    run_discosweep("run", sweep, "--out", directory / "r.h5")
    return directory / "r.h5"


@pytest.mark.sanitize
def test_predictions_match_numpy_recomputation_from_weights(results_path):
    jobs = read_table(results_path)
    assert len(jobs) == 3 * (1 + 4 + 4)
    with h5py.File(results_path) as file:
        for job in jobs:
            for split in ("dev", "test"):
                pairs = [pair for pair in PAIRS if pair["split"] == split]
                assert list(read_dataset(file[f"examples/{split}/id"])) == [pair["id"] for pair in pairs]
                stored = file[f"runs/{job['id']}/predictions/{split}"][:]
                np.testing.assert_allclose(stored[:60], recompute_probabilities(file, job, pairs[:60]), atol=1e-5)


def test_scores_match_sklearn_on_stored_predictions(results_path):
    with h5py.File(results_path) as file:
        senses = [
            [sense.split(".")[0] for sense in field.split(";")] for field in read_dataset(file["examples/test/sense"])
        ]
        classes = file.attrs["classes"].split(";")
        for job in read_table(results_path):
            stored = file[f"runs/{job['id']}/predictions/test"][:]
            if job["relation"] == "all":
                predicted, average = [classes[k] for k in stored.argmax(1)], "macro"
                gold = [
                    prediction if prediction in pair_senses else pair_senses[0]
                    for prediction, pair_senses in zip(predicted, senses, strict=True)
                ]
            else:
                predicted, average = stored > job["threshold"], "binary"
                gold = [job["relation"].split(".")[0] in pair_senses for pair_senses in senses]
            expected = precision_recall_fscore_support(gold, predicted, average=average, zero_division=0)[:3]
            assert [job["test_precision"], job["test_recall"], job["test_f1"]] == pytest.approx(expected, abs=1e-12)
            assert job["test_accuracy"] == pytest.approx(accuracy_score(gold, predicted))


def test_training_balances_classes_and_stops_early_on_dev_f1(results_path):
    temporal_count = sum("Temporal" in pair["sense"] for pair in PAIRS if pair["split"] == "train")
    with h5py.File(results_path) as file:
        for job in read_table(results_path):
            scores = file[f"runs/{job['id']}/history/dev_f1"][:]
            assert len(scores) == job["epochs"] == min(12, job["best_epoch"] + 3)
            assert (job["best_epoch"], job["training_dev_f1"]) == (scores.argmax() + 1, scores.max())
            assert job["relation"] != "Temporal" or job["examples"] == 2 * temporal_count * job["epochs"]
    assert len({job["epochs"] for job in read_table(results_path)}) > 1


def test_word_dim_projects_onto_principal_axes(results_path):
    with h5py.File(results_path) as file:
        tables = {
            job["word_dim"]: file["shared"][job["words_id"]] for job in read_table(results_path) if job["words_id"]
        }
        known = tables[12]["known"][:] == 1
        centred = tables[12]["vectors"][:][known] - tables[12]["vectors"][:][known].mean(0)
        expected = centred @ np.linalg.svd(centred, full_matrices=False)[2][:5].T
        np.testing.assert_allclose(np.abs(tables[5]["vectors"][:][known]), np.abs(expected), atol=1e-4)


def test_transe_ranks_children_above_other_frames_after_training(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", model="frame", seed=1, frame_dim=20, transe_epochs=[0, 300])
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5")
    margins = []
    with h5py.File(tmp_path / "r.h5") as file:
        for job in read_table(tmp_path / "r.h5"):
            frames, relations = (file[f"shared/{job['transe_id']}/{x}_vectors"][:] for x in ("frame", "relation"))
            np.testing.assert_allclose(np.linalg.norm(frames, axis=1), 1, atol=1e-5)
            parent, relation, child = file[f"shared/{job['framenet_id']}/triples"][:].T
            distances = np.abs((frames[parent] + relations[relation])[:, None] - frames).sum(2)
            margins.append((np.median(distances, axis=1) - distances[np.arange(len(child)), child]).mean())
    assert abs(margins[0]) < 0.4 and margins[1] > 0.6


@pytest.mark.parametrize("setting", ["dropout", "weight_decay"])
def test_regulariser_changes_loss_and_job_id_unless_default(tmp_path, setting):
    for name, value in {"without": None, "with": [0, 0.5]}.items():
        sweep = write_sweep(tmp_path / "s.yaml", model="word", seed=1, **{setting: value})
        run_discosweep("run", sweep, "--out", tmp_path / name)
    (default,), (zero, half) = read_table(tmp_path / "without"), read_table(tmp_path / "with")
    assert default["id"] == zero["id"] != half["id"]
    with h5py.File(tmp_path / "with") as file:
        losses = [file[f"runs/{job['id']}/history/loss"][-1] for job in (zero, half)]
    assert losses[1] > losses[0]


@pytest.mark.sanitize
def test_job_id_and_losses_match_recorded_values(tmp_path):
    """After an intended numerical change, increment its revision, so that old and new results are never mixed."""
    run_discosweep(
        "run", write_sweep(tmp_path / "s.yaml", model="word+frame", seed=1, transe_epochs=2), "-o", tmp_path / "r"
    )
    (job,) = read_table(tmp_path / "r")
    with h5py.File(tmp_path / "r") as file:
        losses = file[f"runs/{job['id']}/history/loss"][:]
    assert (job["id"], list(losses)) == (
        "46530902905b297f",
        pytest.approx([0.669065, 0.589098, 0.499094, 0.388723], abs=2e-5),
    )


def test_results_are_independent_of_class_order(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", relation="all", model="word")
    run_discosweep("run", sweep, "--out", tmp_path / "a.h5")
    run_discosweep("run", sweep, "--out", tmp_path / "b.h5", "--set", "classes=Temporal,Expansion,Contingency")
    assert_same_results(tmp_path / "a.h5", tmp_path / "b.h5")


@pytest.mark.sanitize
def test_predict_uses_vectors_path_updated_by_later_run(tmp_path):
    shutil.copy(DATA["vectors"], tmp_path / "old.txt")
    sweep = write_sweep(tmp_path / "s.yaml", data={"vectors": "old.txt"}, model="word", seed=1)
    run_discosweep("run", sweep, cwd=tmp_path)
    predict_options = {"input": "arg1\targ2\nunseen words\there too\n", "cwd": tmp_path}
    expected = run_discosweep(
        "predict", "s.h5", "-", "--job", job := read_table(tmp_path / "s.h5")[0]["id"], **predict_options
    ).stdout
    (tmp_path / "old.txt").rename(tmp_path / "new.txt")
    assert (
        "1 done" in run_discosweep("run", sweep, "--set", "vectors=new.txt", "--set", "seed=1,2", cwd=tmp_path).stderr
    )
    assert run_discosweep("predict", "s.h5", "-", "--job", job, **predict_options).stdout == expected
