"""The rows of load(path, "predictions") reproduce the program's scores."""

import lzma
import shutil

import h5py
import pytest
from discosweep_analysis import BadInput, load
from sklearn.metrics import f1_score
from support.harness import run_discosweep
from support.named_corpora import list_part, run_corpora, write_pairs, write_parts
from support.released_files import COMPATIBILITY
from support.sweeps import write_sweep


def compute_f1(rows):
    relation, gold, predicted = rows["relation"].iloc[0], rows["gold"].astype(str), rows["predicted"].astype(str)
    if relation == "all":
        return f1_score(gold, predicted, average="macro")
    return f1_score(gold == relation, predicted == relation, zero_division=0)


def assert_scores_match_jobs(path):
    predictions, jobs = load(path, "predictions"), load(path).query("planned == 1")
    assert set(predictions["job"]) == set(jobs["id"])
    assert not predictions.duplicated(["job", "split", "id"]).any()
    rows = predictions.groupby(["job", "split"])
    for job in jobs.itertuples():
        assert compute_f1(rows.get_group((job.id, "dev"))) == pytest.approx(job.dev_f1)
        assert compute_f1(rows.get_group((job.id, "test"))) == pytest.approx(job.test_f1)
        assert rows.get_group((job.id, "test"))["correct"].mean() == pytest.approx(job.test_accuracy)
    return predictions


@pytest.mark.parametrize("settings", [{}, {"folds": 2}])
def test_rows_reproduce_binary_and_multi_class_scores(tmp_path, settings):
    settings = settings | {"relation": ["Temporal", "all"], "model": "word", "seed": 1, "hidden": [4, 8]}
    run_discosweep("run", write_sweep(tmp_path / "sweep.yaml", **settings), "--out", tmp_path / "results.h5")
    predictions = assert_scores_match_jobs(tmp_path / "results.h5")
    assert set(predictions.dropna(subset="system")["job"]) == set(load(tmp_path / "results.h5", "chosen")["id"])
    assert {predictions[name].dtype.name for name in ("job", "id", "gold", "predicted")} == {"category"}
    rows = predictions.query("relation == 'all' and predicted == 'Expansion'")
    assert len(rows) and rows["probability"].equals(rows["probability_Expansion"])


@pytest.mark.parametrize("case", ["binary", "folds", "import", "japanese"])
def test_rows_reproduce_scores_of_released_file(tmp_path, case):
    (tmp_path / "old.h5").write_bytes(lzma.decompress((COMPATIBILITY / f"format-1/{case}.h5.xz").read_bytes()))
    assert_scores_match_jobs(tmp_path / "old.h5")


def test_rows_of_target_corpus_exclude_overlap(tmp_path):
    corpora, path = write_parts(tmp_path), tmp_path / "results.h5"
    overlapping_pair = list_part(0, ["train"])[0] | {"id": "overlapping", "split": "test"}
    write_pairs(tmp_path / "c.tsv", [overlapping_pair, *list_part(2, ["test"])])
    corpora["a"]["test_on"] = ["b", "c"]
    run_corpora(path, corpora, relation=["Temporal", "all"], model="word", seed=1, top={"slices": ["length"]})
    predictions = assert_scores_match_jobs(path)
    assert "overlapping" not in set(predictions["id"]) and predictions["slice_length"].notna().all()
    scores = load(path, "scores").query("corpus != test_corpus")
    assert len(scores) == 4
    for score in scores.itertuples():
        rows = predictions[(predictions["split"] == f"test_{score.test_corpus}")]
        assert compute_f1(rows[rows["relation"] == score.relation]) == pytest.approx(score.f1)


def test_predictions_of_wrong_length_are_rejected(small_sweep, tmp_path):
    path = shutil.copy(small_sweep.out, tmp_path)
    with h5py.File(path, "r+") as file:
        predictions = next(iter(file["runs"].values()))["predictions"]
        predictions["test"] = predictions.pop("test")[1:]
    with pytest.raises(BadInput, match=r"predictions/test has the shape \(399,\), expected \(400,\)"):
        load(path, "predictions")
