"""`corpora:` as an axis of a sweep."""

import json
import re
import sys
from collections import Counter

import h5py
import pytest
from support.corpora import parse_table
from support.external import PAIRS
from support.harness import run_discosweep
from support.named_corpora import list_part, run_corpora, write_pairs, write_parts
from support.sweeps import DATA, assert_same_results, read_arrays, read_table, write_sweep, write_weight_file_sweep


@pytest.fixture
def corpora(tmp_path):
    return {name: entry for name, entry in write_parts(tmp_path).items() if name != "c"}


def count_jobs(path):
    return Counter(job["corpus"] for job in read_table(path))


@pytest.mark.sanitize
def test_each_corpus_has_the_jobs_and_tests_of_its_own_sweep(tmp_path, corpora):
    (tmp_path / "other.txt").write_text("".join(open(DATA["vectors"]).readlines()[1:80]))  # noqa: SIM115
    corpora["b"] |= {"folds": 2, "vectors": tmp_path / "other.txt"}
    out = tmp_path / "both.h5"
    run_corpora(out, corpora, top={"keep_weights": "all"}, relation=["Temporal", "all"])
    arrays = read_arrays(out, ["runs", "examples", "shared"])
    for name, entry in corpora.items():
        data = {key: value for key, value in entry.items() if key != "folds"}
        top = {"folds": entry.get("folds", 0), "keep_weights": "all"}
        sweep = write_sweep(tmp_path / "one.yaml", data, top, seed="1..2", relation=["Temporal", "all"])
        single = tmp_path / f"{name}.h5"
        run_discosweep("run", sweep, "--out", single, "--workers", 1)
        assert set(count_jobs(single)) == {""}
        for path, values in read_arrays(single, ["runs", "examples", "shared"]).items():
            assert arrays[path.replace("examples/", f"examples/{name}/")].tolist() == values.tolist(), path
        expected = [(row["relation"], row["system"], row["f1"]) for row in read_table(single, "summary/systems")]
        systems = [row for row in read_table(out, "summary/systems") if row["corpus"] == row["test_corpus"] == name]
        assert [(row["relation"], row["system"], row["f1"]) for row in systems] == expected
    assert {row["corpus"] for row in read_table(out, "tests")} >= {"a", "b"}


def test_naming_adding_and_renaming_corpora_trains_only_new_jobs(tmp_path, corpora):
    out = tmp_path / "r.h5"
    run_discosweep("run", write_sweep(tmp_path / "one.yaml", corpora["a"], seed="1..2"), "--out", out)
    assert "Ran 0 jobs" in run_corpora(out, {"a": corpora["a"]}).stderr
    assert "Ran 6 jobs" in run_corpora(out, corpora).stderr
    assert "Ran 0 jobs" in run_corpora(out, {"a": corpora["a"], "renamed": corpora["b"]}).stderr
    assert count_jobs(out) == {"a": 6, "renamed": 6}


def test_changed_corpus_is_named(tmp_path, corpora):
    out = tmp_path / "r.h5"
    run_corpora(out, corpora, model="word")
    write_pairs(tmp_path / "b.tsv", list_part(1)[1:])
    assert 'the input "pairs" of the corpus "b"' in run_corpora(out, corpora, model="word", status=2).stderr


def test_corpora_with_equal_pairs_have_separate_jobs(tmp_path, corpora):
    run_corpora(tmp_path / "r.h5", {"a": corpora["a"], "copy": corpora["a"]}, model="word")
    assert count_jobs(tmp_path / "r.h5") == {"a": 2, "copy": 2}


def test_axis_selects_corpora_without_reading_the_others(tmp_path, corpora):
    run_corpora(tmp_path / "r.h5", corpora | {"absent": {"pairs": "absent.tsv"}}, model="word", corpus=["B"])
    assert count_jobs(tmp_path / "r.h5") == {"b": 2}


def test_merged_shards_and_merged_corpora_equal_one_run(tmp_path, corpora):
    corpora["a"]["test_on"], corpora["b"]["folds"] = "b", 2
    run_corpora(tmp_path / "one.h5", corpora)
    for index, name in enumerate(corpora):
        run_corpora(tmp_path / f"shard{index}.h5", corpora, "--shard", f"{index}/2")
        run_corpora(tmp_path / f"corpus{index}.h5", corpora, corpus=name)
    for stem in ("shard", "corpus"):
        run_discosweep("merge", tmp_path / f"{stem}.h5", *(tmp_path / f"{stem}{index}.h5" for index in range(2)))
        assert_same_results(tmp_path / "one.h5", tmp_path / f"{stem}.h5", groups=("runs", "tests", "summary"))


def test_racing_keeps_finalists_in_each_corpus(tmp_path, corpora):
    settings = {"model": "word", "seed": "1..4", "rate": [0.1, 0.03, 0.01, 0.003], "top": {"search": {"racing": True}}}
    run_corpora(tmp_path / "both.h5", corpora, **settings)
    run_corpora(tmp_path / "b.h5", corpora, corpus="b", **settings)
    ids = {job["id"] for job in read_table(tmp_path / "both.h5") if job["corpus"] == "b"}
    assert ids == {job["id"] for job in read_table(tmp_path / "b.h5")}


def test_automatic_seeds_are_decided_for_each_corpus(tmp_path, corpora):
    corpora["a"]["test_on"] = "b"
    settings = {"model": "word", "seed": "auto", "max_epochs": 1, "top": {"max_seeds": 30}}
    run_corpora(tmp_path / "both.h5", corpora, **settings)
    run_corpora(tmp_path / "b.h5", corpora, corpus="b", **settings)
    assert count_jobs(tmp_path / "both.h5")["b"] == count_jobs(tmp_path / "b.h5")["b"]
    assert read_table(tmp_path / "both.h5", "summary/study")[0]["state"] == "finished"


def test_predict_uses_the_models_of_the_selected_corpus(tmp_path, corpora):
    out = tmp_path / "r.h5"
    run_corpora(out, corpora, model="word", seed=1)
    new_pairs = write_pairs(tmp_path / "new.tsv", list_part(1, ["test"]))
    assert "select one of a, b with --corpus" in run_discosweep("predict", out, new_pairs, status=2).stderr
    (job,) = (job for job in read_table(out) if job["corpus"] == "b")
    with h5py.File(out) as file:
        expected = file[f"runs/{job['id']}/predictions/test"][:]
    for flags in (["--corpus", "b"], ["--job", job["id"]]):
        header, *rows = (
            line.split("\t") for line in run_discosweep("predict", out, new_pairs, *flags).stdout.splitlines()
        )
        assert [float(row[header.index("Temporal")]) for row in rows] == pytest.approx(expected, abs=1e-5)


def test_program_setting_named_corpus_keeps_its_meaning_without_corpora(tmp_path):
    program = {"command": ["sh", "-c", "false {corpus} {out}"]}
    sweep = write_sweep(tmp_path / "s.yaml", top={"programs": {"mine": program}}, model="mine", corpus=[1, 2], seed=1)
    assert "mine corpus=2" in run_discosweep("run", sweep, "--out", tmp_path / "r.h5", "--dry-run").stdout


@pytest.mark.parametrize(
    ("entries", "settings", "message"),
    [
        ({"pooled": {"pairs": "a.tsv"}}, {}, 'the corpus name "pooled" is reserved'),
        ({"x/y": {"pairs": "a.tsv"}}, {}, '"x/y" is not a valid corpus name'),
        ({"a": "a.tsv"}, {}, 'write "a: {pairs: PATH}"'),
        ({"a": {"types": "all"}}, {}, 'the corpus "a" has no pairs'),
        ({"a": {"pairs": "a.tsv", "test_on": "z"}}, {}, 'test_on: corpora: has no entry "z"'),
        ({"a": {"pairs": "a.tsv"}}, {"corpus": "z"}, 'corpus: corpora: has no entry "z"'),
        ({"a": {"pairs": "a.tsv", "folds": 1}}, {}, "folds: 1 leaves no training pairs"),
        ({"c": {"pairs": "c.tsv"}}, {}, "no corpus has training pairs"),
        ({"a": {"pairs": "a.tsv"}}, {"relation": "Elaboration"}, 'corpus "a": '),
        ([], {}, "each corpus requires a name"),
    ],
)
def test_invalid_corpora_are_rejected(tmp_path, entries, settings, message):
    write_parts(tmp_path)
    assert message in run_corpora(tmp_path / "r.h5", entries, status=2, **settings).stderr, json.dumps(entries)
    assert not (tmp_path / "r.h5").exists()


def test_import_scores_each_corpus_and_survives_renaming(tmp_path, corpora):
    out = tmp_path / "r.h5"
    corpora["b"]["folds"] = 2
    run_corpora(out, corpora, model="word", seed=1)
    rows = parse_table(run_discosweep("import", out, "--template").stdout)
    senses = {(name, pair["id"]): pair["sense"] for index, name in enumerate("ab") for pair in list_part(index)}
    rows = [row | {"probability": int("Temporal" in senses[row["corpus"], row["id"]])} for row in rows]
    table, flags = (
        write_pairs(tmp_path / "p.tsv", sorted(rows, key=lambda row: row["id"])),
        ["--system", "gold", "--seed", 1],
    )
    run_discosweep("import", out, table, *flags)
    run_corpora(out, {"a": corpora["a"], "z": corpora["b"]}, model="word", seed=1)
    scores = {row["corpus"]: row["f1"] for row in read_table(out, "summary/systems") if row["model"] == "gold"}
    assert scores == {"a": 1, "z": 1}

    assert 'does not train on the corpus "b"' in run_discosweep("import", out, table, *flags, status=2).stderr
    write_pairs(table, [{"id": row["id"], "probability": 0.5} for row in rows if row["corpus"] == "a"])
    assert 'no column "corpus"' in run_discosweep("import", out, table, *flags, status=2).stderr
    run_discosweep("import", out, table, *flags, "--corpus", "a")
    scores = {row["corpus"]: row["f1"] for row in read_table(out, "summary/systems") if row["model"] == "gold"}
    assert scores["a"] < scores["z"] == 1


def test_corpora_share_the_rows_of_one_vectors_file(tmp_path):
    sweep = json.loads(write_weight_file_sweep(tmp_path, model="word").read_text())

    def measure_shared_bytes(corpus_count):
        corpora = {f"c{i}": {"pairs": write_pairs(tmp_path / f"{i}.tsv", PAIRS[i::20])} for i in range(corpus_count)}
        (tmp_path / "s.yaml").write_text(json.dumps(sweep | {"corpora": corpora}))
        summary = run_discosweep("run", tmp_path / "s.yaml", "--out", tmp_path / "r.h5", "--dry-run").stdout
        number, unit = re.search(r"([\d.]+)\W([kM])B of shared data", summary).groups()
        return float(number) * {"k": 1e3, "M": 1e6}[unit]

    assert measure_shared_bytes(6) < 1.3 * (tmp_path / "vectors.bin").stat().st_size


def test_function_receives_the_corpus_name_and_runs_again_after_renaming(tmp_path, corpora):
    (tmp_path / "mine.py").write_text(
        "def train(job):\n"
        "    probability = len(job.settings['corpus']) / 10\n"
        "    return [probability] * len(job.dev), [probability] * len(job.test)\n"
    )
    program = {"function": "mine.py:train", "python": sys.executable, "settings": {"corpus": "default"}}
    out, options = tmp_path / "r.h5", {"top": {"programs": {"mine": program}}, "model": "mine", "seed": 1}
    run_corpora(out, corpora, **options)
    assert "Ran 1 job " in run_corpora(out, {"a": corpora["a"], "long": corpora["b"]}, **options).stderr
    with h5py.File(out) as file:
        probabilities = {job["corpus"]: file[f"runs/{job['id']}/predictions/test"][0] for job in read_table(out)}
    assert probabilities == pytest.approx({"a": 0.1, "b": 0.1, "long": 0.4})


def test_failure_notice_names_corpus(tmp_path):
    top = {"programs": {"failing": {"command": ["false", "{train}", "{dev}", "{test}", "{out}"]}}}
    corpora = write_parts(tmp_path)
    run = run_corpora(tmp_path / "results.h5", corpora, top=top, status=1, model="failing", relation="Temporal", seed=1)
    assert "(Temporal: a, failing, seed 1) failed" in run.stderr
    assert "(Temporal: b, failing, seed 1) failed" in run.stderr
