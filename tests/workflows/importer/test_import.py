"""The `import` command."""

import csv
import io
import shutil

import h5py
import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.external import CLASSES, PAIRS, get_gold_labels, get_split_pairs, list_comparisons
from support.harness import run_discosweep
from support.sweeps import assert_same_results, read_table, write_sweep

DEV_PAIRS, TEST_PAIRS = get_split_pairs("dev"), get_split_pairs("test")
SCORED_PAIRS = DEV_PAIRS + TEST_PAIRS
HEADER = "system,seed,id,probability"


def generate_probabilities(seed):
    """Returns a probability for each of SCORED_PAIRS. They are correlated with the labels, and all below 0.5."""
    noise = np.random.default_rng(seed).uniform(0, 0.28, len(SCORED_PAIRS))
    return np.round(0.2 * get_gold_labels("Temporal", SCORED_PAIRS) + noise, 4)


def generate_rows(seeds=(1, 2), noise_seed_offset=0):
    return [
        f"bert,{seed},{pair['id']},{probability}"
        for seed in seeds
        for pair, probability in zip(SCORED_PAIRS, generate_probabilities(seed + noise_seed_offset), strict=True)
    ]


ROWS = generate_rows()


def import_lines(results, lines, *options, status=0):
    path = results.with_name("p.csv")
    path.write_text("\n".join(lines))
    return run_discosweep("import", results, path, *options, status=status)


def run_sweep(directory, *options, name="r.h5", top=(), status=0, **settings):
    sweep = write_sweep(directory / "s.yaml", top=top, **({"model": "word", "seed": "1..2"} | settings))
    run_discosweep("run", sweep, "--out", directory / name, *options, status=status)
    return directory / name


def read_imported_jobs(results, planned=1):
    return [job for job in read_table(results) if job["model"] == "bert" and job["planned"] == planned]


def read_comparisons(results):
    return list_comparisons(read_table(results, "tests"))


@pytest.fixture(scope="module")
def trained_results(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("trained"))


@pytest.fixture(scope="module")
def reference_results(trained_results, tmp_path_factory):
    """A copy of trained_results into which ROWS have been imported."""
    path = shutil.copy(trained_results, tmp_path_factory.mktemp("reference") / "r.h5")
    import_lines(path, [HEADER, *ROWS])
    return path


@pytest.fixture
def results(trained_results, tmp_path):
    return shutil.copy(trained_results, tmp_path / "r.h5")


@pytest.mark.sanitize
def test_predictions_are_thresholded_on_dev_and_compared(reference_results):
    assert read_comparisons(reference_results) == [("bert", "word")]
    jobs = read_imported_jobs(reference_results)
    assert [job["seed"] for job in jobs] == [1, 2]
    dev_labels, test_labels = get_gold_labels("Temporal", DEV_PAIRS), get_gold_labels("Temporal", TEST_PAIRS)
    for job in jobs:
        dev, test = np.split(generate_probabilities(job["seed"]).astype("f4").astype("f8"), [len(DEV_PAIRS)])
        max_dev_f1 = max(f1_score(dev_labels, dev >= threshold) for threshold in set(dev[dev > 0.19]))
        assert job["dev_f1"] == pytest.approx(max_dev_f1)
        assert job["test_f1"] == pytest.approx(f1_score(test_labels, test > job["threshold"]))


TABLE_VARIANTS = {
    "reversed": [HEADER, *ROWS[::-1]],
    "decimal commas": ["Model;Seed;Pair ID;Prob", *(row.replace(",", ";").replace(".", ",") for row in ROWS)],
    "pandas": [f",relation,{HEADER}", *(f"{i},temporal,{row.replace(',p', '.0,p')}" for i, row in enumerate(ROWS))],
    "with a training pair": ["system,seed,pair,Temporal", *ROWS, "bert,1,p1,0.5"],
}


@pytest.mark.parametrize("variant", TABLE_VARIANTS)
def test_results_are_identical_for_every_table_variant(results, reference_results, variant):
    import_lines(results, TABLE_VARIANTS[variant])
    assert_same_results(reference_results, results)


def test_seeds_accumulate_and_a_repeated_import_is_idempotent(results, reference_results):
    rows_without_keys = [row.split(",", 2)[2] for row in generate_rows([2])]
    import_lines(results, ["id,probability", *rows_without_keys], "--system", "bert", "--seed", 2)
    for _ in range(2):
        import_lines(results, [HEADER, *generate_rows([1])])
        assert [job["seed"] for job in read_imported_jobs(results)] == [1, 2]
        assert_same_results(reference_results, results)


def test_system_name_may_contain_spaces_but_not_conflict_with_another_kind_of_model(tmp_path, results):
    import_lines(results, [HEADER, *(row.replace("bert", "BERT base") for row in ROWS)])
    assert read_comparisons(results) == [("BERT_base", "word")]
    np.save(tmp_path / "f.npy", get_gold_labels("Temporal"))
    other_results = run_sweep(tmp_path, name="other.h5", model="BERT_base", data={"features": {"BERT_base": "f.npy"}})
    stderr = run_discosweep("merge", results, other_results, status=2).stderr
    assert "BERT_base" in stderr and "kind" in stderr


@pytest.mark.sanitize
def test_changed_predictions_make_all_earlier_seeds_stale(results, reference_results):
    import_lines(results, [HEADER, *ROWS])
    assert "stale" in import_lines(results, [HEADER, *generate_rows([1], noise_seed_offset=5)]).stderr
    assert (len(read_imported_jobs(results)), len(read_imported_jobs(results, planned=0))) == (1, 2)
    assert "predictions:bert" in run_discosweep("merge", results, reference_results, status=2).stderr


def test_imported_jobs_persist_through_runs_shards_and_merges(tmp_path, results):
    import_lines(results, [HEADER, *ROWS])
    run_sweep(tmp_path, model=["word", "frame"])
    assert read_comparisons(results) == [("bert", "frame"), ("bert", "word")]
    run_discosweep("merge", tmp_path / "m.h5", results, run_sweep(tmp_path, name="other.h5", model="word+frame"))
    assert ("bert", "word+frame") in read_comparisons(tmp_path / "m.h5")
    top = {"compare": [["word", "BERT"]]}
    shard = run_sweep(tmp_path, "--shard", "0/1", "--base", results, name="s.h5", top=top, seed="1..3")
    run_discosweep("merge", results, shard)
    assert read_comparisons(results) == [("word", "bert")]
    run_sweep(tmp_path, model="bert", status=2)


@pytest.mark.sanitize
def test_import_supports_folds_and_multi_class_predictions(tmp_path):
    results = run_sweep(tmp_path, relation=["all", "Temporal"], seed=1, top={"folds": 3})
    template = list(csv.DictReader(io.StringIO(run_discosweep("import", results, "--template").stdout), delimiter="\t"))
    assert sorted(row["id"] for row in template if row["split"] == "test") == sorted(pair["id"] for pair in PAIRS)
    class_columns = CLASSES[::-1]
    gold_fields = {pair["id"]: ",".join(str(int(name in pair["sense"])) for name in class_columns) for pair in PAIRS}
    header = ",".join(["system,seed,relation,fold,id", *class_columns])
    rows = [
        f"bert,1,{relation},{row['fold']},{row['id']},{gold_fields[row['id']]}"
        for relation in ("all", "Temporal")
        for row in template
    ]
    without_last_fold = [header, *(row for row in rows if ",2," not in row)]
    assert "no rows for bert, all, seed 1, fold 2" in import_lines(results, without_last_fold, status=2).stderr
    assert "--template" in import_lines(results, [HEADER, *ROWS], "--relation", "Temporal", status=2).stderr
    import_lines(results, [header, *rows])
    jobs = read_imported_jobs(results)
    assert [job["test_f1"] for job in jobs] == [1] * 6
    assert read_comparisons(results) == [("bert", "word")] * 2
    with h5py.File(results) as file:
        assert file[f"runs/{jobs[-1]['id']}/predictions/test"].shape[1] == 3


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER, *ROWS[:-1]], "bert, Temporal, seed 2: no row for 1 of the 400 test pairs"),
        pytest.param([HEADER, *ROWS, ROWS[0]], "p.csv:1122: duplicate row", marks=pytest.mark.sanitize),
        ([HEADER, "bert,1,unknown,0.5"], 'p.csv:2: no pair has the id "unknown"'),
        ([HEADER, f"bert,1,{SCORED_PAIRS[0]['id']},-2.5"], 'p.csv:2: "-2.5" is not a probability'),
        ([HEADER, f"bert,1,{SCORED_PAIRS[0]['id']},"], "is not a probability"),
        ([HEADER, "bert,1.5,p1,0.5"], 'p.csv:2: invalid seed "1.5"'),
        ([HEADER, "word,1,p1,0.5"], '"word" is already'),
        (["relation," + HEADER, "Temporl,bert,1,p1,0.5"], 'did you mean "Temporal"'),
        (["system,seed,id,logit", "bert,1,p1,0.5"], 'no column "probability"'),
        (["seed,id,probability", "1,p1,0.5"], "specify --system"),
        ([HEADER], "no rows"),
    ],
)
def test_invalid_table_is_rejected_and_changes_no_file(results, trained_results, lines, message):
    assert message in import_lines(results, lines, status=2).stderr
    assert results.read_bytes() == trained_results.read_bytes() and len(list(results.parent.iterdir())) == 2
