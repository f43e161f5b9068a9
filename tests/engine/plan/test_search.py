"""Random search over ranges, and racing over seeds."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from support.harness import build_mpirun_command, run_discosweep
from support.sweeps import assert_same_results, read_table, write_sweep

RANGES = {"rate": {"log_uniform": [1e-4, 0.1]}, "dropout": {"uniform": [0.1, 0.5]}, "hidden": {"integer": [2, 5]}}


def run_search(directory, results_name, *options, launcher=(), search=None, **settings):
    settings = {"model": ["word", "word+frame"], "seed": "1..10", "max_epochs": 2} | RANGES | settings
    sweep = write_sweep(directory / "s.yaml", top={"search": search or {"budget": 16}}, **settings)
    return run_discosweep("run", sweep, "--out", directory / results_name, *options, launcher=launcher)


def test_search_samples_same_values_within_ranges_for_each_model(tmp_path):
    run_search(tmp_path, "r.h5", search={"budget": 100, "racing": False}, seed=1, max_epochs=1)
    samples = defaultdict(list)
    for job in read_table(tmp_path / "r.h5"):
        samples[job["model"]].append((job["rate"], job["dropout"], job["hidden"]))
    assert samples["word"] == samples["word+frame"] and len(set(samples["word"])) == 100
    rates, dropouts, hidden_sizes = np.array(samples["word"]).T
    assert rates.min() >= 1e-4 and rates.max() <= 0.1 and 0.001 < np.median(rates) < 0.01
    assert dropouts.min() >= 0.1 and dropouts.max() <= 0.5 and set(hidden_sizes) == {2, 3, 4, 5}


def test_racing_drops_lowest_dev_f1_and_selects_among_finalists(tmp_path):
    run_search(tmp_path, "r.h5")
    selected_ids = {job["id"] for job in read_table(tmp_path / "r.h5", "summary/chosen")}
    for model in ("word", "word+frame"):
        jobs_by_configuration = defaultdict(list)
        for job in read_table(tmp_path / "r.h5"):
            if job["model"] == model:
                jobs_by_configuration[job["setting_id"]].append(job)
        candidates = list(jobs_by_configuration.values())
        assert Counter(map(len, candidates)) == {1: 9, 2: 4, 4: 1, 10: 2}
        for seed_count in (1, 2, 4):
            kept, dropped = [], []
            for jobs in candidates:
                if len(jobs) >= seed_count:
                    mean_dev_f1 = np.mean([job["training_dev_f1"] for job in jobs[:seed_count]])
                    (kept if len(jobs) > seed_count else dropped).append(mean_dev_f1)
            assert min(kept) >= max(dropped)
        finalists = [jobs for jobs in candidates if len(jobs) == 10]
        best = max(finalists, key=lambda jobs: sum(job["dev_f1"] for job in jobs))
        assert {job["id"] for jobs in candidates for job in jobs} & selected_ids == {job["id"] for job in best}
    assert "left     0\n" in run_discosweep("status", tmp_path / "r.h5").stdout


def test_search_is_reproducible_across_rank_counts_and_resumption(tmp_path):
    run_search(tmp_path, "one.h5", "--workers", 1)
    run_search(tmp_path, "three.h5", launcher=build_mpirun_command(3))
    assert_same_results(tmp_path / "one.h5", tmp_path / "three.h5")
    run_search(tmp_path, "resumed.h5", seed=1)
    assert "32 done" in run_search(tmp_path, "resumed.h5").stderr
    assert_same_results(tmp_path / "one.h5", tmp_path / "resumed.h5")
    assert " 0 to run" in run_search(tmp_path, "resumed.h5").stderr


@pytest.mark.sanitize
def test_racing_is_independent_in_each_fold(tmp_path):
    run_search(tmp_path, "r.h5", model="word", seed="1..3", folds=3)
    seed_counts = Counter((job["fold"], job["rate"]) for job in read_table(tmp_path / "r.h5"))
    finalist_rates = defaultdict(set)
    for (fold, rate), seed_count in seed_counts.items():
        if seed_count == 3:
            finalist_rates[fold].add(rate)
    assert [len(finalist_rates[fold]) for fold in range(3)] == [4, 4, 4]
    assert len(set.union(*finalist_rates.values())) > 4
    assert read_table(tmp_path / "r.h5", "tests")[0]["seeds"] == 3


@pytest.mark.sanitize
def test_search_is_rejected_with_shards(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", top={"search": {"budget": 4}}, **RANGES)
    assert "cannot be sharded" in run_discosweep("run", sweep, "--shard", "0/2", cwd=tmp_path, status=2).stderr
