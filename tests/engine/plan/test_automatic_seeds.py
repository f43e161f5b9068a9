"""`seed: auto`, which adds rounds of seeds until the comparisons are precise."""

import csv
import shutil
from collections import Counter

import h5py
import numpy as np
import pytest
from support.external import PAIRS, get_gold_labels, get_split_pairs
from support.harness import build_mpirun_command, run_discosweep
from support.sweeps import assert_same_results, read_table, write_sweep

MAX_SEEDS = 35
RELATIONS = ["Contingency", "Expansion", "Temporal"]
# Writes the pair's line number modulo 7, divided by 7, as its probability; fails if $5 is a file.
FIXED_PREDICTOR = (
    '[ ! -e "$5" ] && awk \'NR == 1 { print "id,probability" } FNR > 1 { print $1 "," FNR % 7 / 7 }\' "$2" "$3" > "$4"'
)
FIXED_COMMAND = ["sh", "-c", FIXED_PREDICTOR, "sh", "{train}", "{dev}", "{test}", "{out}"]


def write_automatic_sweep(directory, top=(), **settings):
    settings = {"relation": RELATIONS, "model": ["word", "word+frame"], "seed": "auto"} | settings
    top = {"max_seeds": MAX_SEEDS, "keep_weights": "none"} | dict(top)
    return write_sweep(directory / "s.yaml", top=top, **settings)


def get_seed_counts(results):
    return {entry["relation"]: entry["seed"] for entry in sorted(read_table(results, "plan"), key=lambda e: e["seed"])}


def has_tests(results):
    with h5py.File(results) as file:
        return "tests" in file and len(file["tests"]) > 0


def compute_document_fraction(results, relation, seed_count):
    """Returns B / V of word+frame against word, by brute force."""
    pairs = get_split_pairs("test")
    gold, documents = get_gold_labels(relation, pairs), np.array([pair["doc"] for pair in pairs])
    masks = np.array([documents != document for document in ["no document", *np.unique(documents)]])
    differences = np.zeros((seed_count, len(masks)))
    with h5py.File(results) as file:
        for job in read_table(results):
            if job["relation"] == relation and job["seed"] <= seed_count:
                predicted = file[f"runs/{job['id']}/predictions/test"][:] > job["threshold"]
                f1 = 2 * (masks & predicted & gold).sum(1) / ((masks & predicted).sum(1) + (masks & gold).sum(1))
                differences[job["seed"] - 1] += f1 if job["model"] == "word" else -f1
    jackknife, scale = differences[:, 1:], len(masks) - 2
    u, v = differences[:, 0].var(ddof=1) / seed_count, scale * jackknife.mean(0).var()
    w = (scale * jackknife.var(1).mean() - v) / (seed_count - 1)
    return max(v - w, 0) / (max(u, w) + max(v - w, 0))


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """The results of an uninterrupted run on one worker; its sweep file is s.yaml in the same directory."""
    directory = tmp_path_factory.mktemp("automatic")
    run_discosweep("run", write_automatic_sweep(directory), "--out", directory / "r.h5", "--workers", 1)
    return directory / "r.h5"


def test_each_relation_stops_at_its_first_precise_round(reference):
    expected = {
        relation: next(
            (n for n in (10, 20, 30) if compute_document_fraction(reference, relation, n) >= 0.75), MAX_SEEDS
        )
        for relation in RELATIONS
    }
    assert get_seed_counts(reference) == expected and len(set(expected.values())) > 1
    assert len(read_table(reference)) == 2 * sum(expected.values())
    assert {test["relation"]: test["seeds"] for test in read_table(reference, "tests")} == expected
    assert "finished\n" in run_discosweep("status", reference).stdout
    assert "does not use the differences" in " ".join(run_discosweep("report", reference).stdout.split())


def test_results_are_identical_across_rank_counts_and_resumption(reference, tmp_path):
    sweep, results = reference.with_name("s.yaml"), tmp_path / "r.h5"
    run_discosweep("run", sweep, "--out", results, "--set", "seed=[2, 7]")
    run_discosweep("run", sweep, "--out", results, launcher=build_mpirun_command(3))
    assert_same_results(reference, results)
    content = results.read_bytes()
    assert " 0 to run" in run_discosweep("run", sweep, "--out", results).stderr
    assert results.read_bytes() == content


def test_each_submission_of_shards_runs_one_round(reference, tmp_path):
    sweep, results, final_counts = reference.with_name("s.yaml"), tmp_path / "r.h5", get_seed_counts(reference)
    for seed_count in range(10, max(final_counts.values()) + 10, 10):
        shards = [tmp_path / f"{seed_count}-{index}.h5" for index in range(2)]
        for index, shard in enumerate(shards):
            run_discosweep("run", sweep, "--shard", f"{index}/2", "--base", results, "--out", shard)
        report = run_discosweep("merge", results, *shards).stdout
        assert get_seed_counts(results) == {relation: min(n, seed_count) for relation, n in final_counts.items()}
        is_last = seed_count >= max(final_counts.values())
        assert has_tests(results) == is_last and ("seed: auto has not stopped" not in report) == is_last
        assert ("requires another round" not in run_discosweep("status", results).stdout) == is_last
        assert ("No verdict" not in run_discosweep("report", results).stdout) == is_last
    assert_same_results(reference, results, groups=("runs", "tests"))


@pytest.mark.sanitize
def test_dry_run_states_the_first_round_and_the_limit(tmp_path):
    output = run_discosweep("run", write_automatic_sweep(tmp_path), "--dry-run", cwd=tmp_path).stdout
    assert "60 jobs in the sweep: 0 done, 60 to run" in output and "add up to 150 jobs" in output


@pytest.mark.sanitize
def test_only_racing_finalists_get_more_seeds_in_each_fold(tmp_path):
    top = {"search": {"budget": 8}, "max_seeds": 12, "folds": 2}
    rates = {"log_uniform": [1e-4, 1e-3]}
    sweep = write_automatic_sweep(tmp_path, top, relation="Temporal", model="word", rate=rates, max_epochs=1)
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5")
    seed_counts = Counter((job["fold"], job["rate"]) for job in read_table(tmp_path / "r.h5"))
    assert sorted(fold for (fold, _), seed_count in seed_counts.items() if seed_count == 12) == [0, 0, 1, 1]
    assert max(seed_count for seed_count in seed_counts.values() if seed_count != 12) < 10
    assert read_table(tmp_path / "r.h5", "tests")[0]["seeds"] == 12


def test_deterministic_program_stops_after_the_first_round(tmp_path):
    programs = {"fixed": {"command": FIXED_COMMAND, "deterministic": True}}
    sweep = write_automatic_sweep(tmp_path, {"programs": programs}, relation="Temporal", model="fixed")
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5")
    assert get_seed_counts(tmp_path / "r.h5") == {"Temporal": 10} and has_tests(tmp_path / "r.h5")


def test_model_without_finished_seeds_causes_no_more_rounds(tmp_path):
    top = {"programs": {"broken": [*FIXED_COMMAND, "/"]}}
    sweep = write_automatic_sweep(tmp_path, top, relation="Temporal", model=["word", "broken"])
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5", status=1)
    assert read_table(tmp_path / "r.h5", "failures")
    assert get_seed_counts(tmp_path / "r.h5") == {"Temporal": 10}


def test_failed_job_is_retried_and_does_not_block_the_next_round_of_shards(tmp_path):
    (tmp_path / "fail-3").touch()
    top = {"programs": {"fixed": [*FIXED_COMMAND, "fail-{seed}"]}, "max_seeds": 11}
    sweep = write_automatic_sweep(tmp_path, top, relation="Temporal", model=["word", "fixed"], max_epochs=1, rate=1e-4)
    results = tmp_path / "r.h5"
    for seed_count in (10, 11):
        shard = tmp_path / f"{seed_count}.h5"
        run = run_discosweep("run", sweep, "--shard", "0/1", "--base", results, "--out", shard, status=1)
        run_discosweep("merge", results, shard)
        assert "seed 3) failed" in run.stderr and get_seed_counts(results) == {"Temporal": seed_count}
    assert has_tests(results)


def test_imported_system_without_later_seeds_causes_no_more_rounds(reference, tmp_path):
    results = shutil.copy(reference, tmp_path)
    relation = min(RELATIONS, key=get_seed_counts(reference).get)
    generator = np.random.default_rng(1)
    with open(tmp_path / "p.csv", "w", newline="") as file:
        rows = [
            (seed, pair["id"], generator.random()) for seed in (1, 2, 3) for pair in PAIRS if pair["split"] != "train"
        ]
        csv.writer(file).writerows([("seed", "id", "probability"), *rows])
    run_discosweep("import", results, tmp_path / "p.csv", "--system", "other", "--relation", relation)
    assert has_tests(results)
    assert " 0 to run" in run_discosweep("run", reference.with_name("s.yaml"), "--out", results).stderr


@pytest.mark.parametrize(
    ("top", "seed", "message"), [({"max_seeds": 9}, "auto", "max_seeds"), ({}, [1, "auto"], "seed")]
)
def test_invalid_seed_setting_is_rejected(tmp_path, top, seed, message):
    stderr = run_discosweep("run", write_automatic_sweep(tmp_path, top, seed=seed), cwd=tmp_path, status=2).stderr
    assert "s.yaml:" in stderr and message in stderr
