"""`predict` selects a job, reproduces its stored probabilities, and reports missing or corrupt inputs."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.harness import BUILD, SHARED, requires_shared_data, run_discosweep
from support.japanese import SAMPLE_DIRECTORY, parse_tsv
from support.sweeps import DATA, read_table, write_sweep
from support.tiny_framenet import SENTENCES, parse_words, write_framenet

PAIRS = parse_tsv(Path(DATA["pairs"]).read_text())
WITHOUT_FRAME_SETTINGS = dict.fromkeys(["frame_dim", "attention", "transe_epochs"])


def format_tsv(rows, columns=None):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns or rows[0], delimiter="\t", extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def run_sweep(directory, data=(), top=(), **settings):
    run_discosweep("run", write_sweep(directory / "s.yaml", data, top, **settings), "--out", directory / "r.h5")
    return directory / "r.h5"


def predict_rows(results, rows, *flags, columns=None):
    return parse_tsv(run_discosweep("predict", results, "-", *flags, input=format_tsv(rows, columns)).stdout)


def get_error_message(results, rows, *flags, columns=None):
    result = run_discosweep("predict", results, "-", *flags, input=format_tsv(rows, columns), status=2)
    assert not result.stdout
    return result.stderr


def get_columns(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows]).squeeze()


def read_test_predictions(results, job_id):
    """Returns the ids of the job's test pairs, and their stored probabilities."""
    with h5py.File(results) as file:
        ids = file.get(f"runs/{job_id}/ids/test") or file["examples/test/id"]
        return ids.asstr()[:].tolist(), file[f"runs/{job_id}/predictions/test"][:]


def assert_reproduces_stored_predictions(results, pairs, columns=None):
    pair_by_id = {row["id"]: row for row in pairs}
    with h5py.File(results) as file:
        classes = file.attrs["classes"].split(";")
    for job in read_table(results):
        ids, expected = read_test_predictions(results, job["id"])
        predictions = predict_rows(results, [pair_by_id[i] for i in ids], "--job", job["id"], columns=columns)
        names = classes if job["relation"] == "all" else [job["relation"]]
        assert [row["id"] for row in predictions] == ids
        assert np.ptp(expected) > 1e-4
        np.testing.assert_allclose(get_columns(predictions, *names), expected, atol=1e-5, rtol=0, err_msg=job["model"])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("predict"), relation=["Temporal", "Contingency"], frame_dim=[4, 7])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"model": "word+frame", "word_dim": [3, 5], "tune_words": [True, False]},
        {"model": "word+frame", "relation": "all", "dropout": 0.3},
        {"model": "word+frame", "folds": 3},
    ],
)
def test_predict_reproduces_stored_predictions_of_english_models(tmp_path, settings):
    results = run_sweep(tmp_path, top={"keep_weights": "all"}, seed=2, **settings)
    assert_reproduces_stored_predictions(results, PAIRS, ["id", "arg1", "arg2", "frames1", "frames2"])


def test_predict_reproduces_stored_predictions_of_japanese_models(tmp_path):
    run_discosweep("run", SAMPLE_DIRECTORY / "sample.yaml", "--set", "seed=1", "--out", tmp_path / "r.h5")
    assert_reproduces_stored_predictions(
        tmp_path / "r.h5", parse_tsv((SAMPLE_DIRECTORY / "chat.tsv").read_text()), ["id", "arg1", "arg2"]
    )
    new = [{"arg1": "彗星を望遠鏡で見た。", "arg2": "ﾜｸﾜｸした🙂"}, {"arg1": "雨が降った。", "arg2": "傘を忘れた。"}]
    for model in "bow", "rae+pool+diff":
        batch, single = (predict_rows(tmp_path / "r.h5", rows, "--model", model) for rows in (new, new[1:]))
        names = list(batch[0])[3:-1]
        assert all(row["all_decision"] == names[get_columns([row], *names).argmax()] for row in batch)
        assert batch[0]["arg1"] == new[0]["arg1"]
        np.testing.assert_allclose(get_columns(batch, *names).sum(axis=1), 1, atol=1e-5)
        np.testing.assert_allclose(get_columns(batch[1:], *names), get_columns(single, *names), atol=1e-5)


@requires_shared_data
def test_predict_reproduces_stored_predictions_on_gdtb(tmp_path):
    english = SHARED / "data/english"
    subprocess.run(
        ["tar", "xf", english / "framenet_v17.tar.xz", "-C", tmp_path, "--wildcards", "*/fr[aR]*[nx].xml"], check=True
    )
    data = {"pairs": english / "gdtb.tsv", "vectors": english / "google-news-44k.bin"}
    data["framenet"] = tmp_path / "framenet_v17"
    results = run_sweep(tmp_path, data, model="word+frame", seed=1, max_epochs=2)
    assert_reproduces_stored_predictions(results, parse_tsv(run_discosweep("corpus", data["pairs"]).stdout))


@pytest.mark.sanitize
def test_default_job_is_best_on_dev_in_report(results):
    best = {row["relation"]: row["id"] for row in read_table(results, "summary/chosen") if row["best"]}
    predictions = predict_rows(results, [row for row in PAIRS if row["split"] == "test"])
    assert list(predictions[0])[-4:] == ["Temporal", "Contingency", "Temporal_decision", "Contingency_decision"]
    for relation, job in best.items():
        np.testing.assert_allclose(
            get_columns(predictions, relation), read_test_predictions(results, job)[1], atol=1e-5
        )


@pytest.mark.sanitize
def test_mean_option_averages_all_seeds_of_configuration(results):
    jobs = [j for j in read_table(results) if (j["relation"], j["model"], j["frame_dim"]) == ("Temporal", "frame", 4)]
    expected = np.mean([read_test_predictions(results, job["id"])[1] for job in jobs], axis=0)
    test = [row for row in PAIRS if row["split"] == "test"]
    for flags in ["--model", "Frame:frame_dim=4", "--relation", "temporal"], ["--job", jobs[1]["id"]]:
        predictions = predict_rows(results, test, "--mean", *flags)
        assert len(jobs) == 3 and "Contingency" not in predictions[0]
        np.testing.assert_allclose(get_columns(predictions, "Temporal"), expected, atol=1e-5)


def test_selection_requires_stored_weights(tmp_path):
    results = run_sweep(tmp_path, top={"keep_weights": "best"})
    best = next(row["id"] for row in read_table(results, "summary/chosen") if row["best"])
    assert best in run_discosweep("predict", results, DATA["pairs"]).stderr
    dropped = next(job["id"] for job in read_table(results) if not job["has_weights"])
    assert "keep_weights=all" in get_error_message(results, PAIRS[:1], "--job", dropped)
    results.unlink()
    assert "no weights" in get_error_message(run_sweep(tmp_path, top={"keep_weights": "none"}, seed=1), PAIRS[:1])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--job", "beef"], 'id "beef"'),
        (["--model", "wrod"], '"word"'),
        (["--model", "rae"], "no finished job"),
        (["--model", "word:frame_dim=4"], "frame_dim"),
        (["--relation", "Temporl"], '"Temporal"'),
        (["--set", "vector=x"], '"vectors"'),
        (["--set", "vectors"], "KEY=VALUE"),
    ],
)
def test_invalid_option_is_rejected_with_its_value(results, flags, expected):
    assert expected in get_error_message(results, PAIRS[:1], *flags)


@pytest.mark.sanitize
def test_new_words_are_read_from_vectors_file_of_training_run(tmp_path):
    lines = Path(DATA["vectors"]).read_text().splitlines()[1:]
    word, values = next(line for line in lines if line.split()[0] == PAIRS[0]["arg1"].split()[0]).split(" ", 1)
    vectors = tmp_path / "v.txt"
    vectors.write_text("\n".join([*lines, f"synonym {values}\n"]))
    results = run_sweep(
        tmp_path, {"vectors": vectors}, model="word", seed=1, word_dim=3, tune_words=False, **WITHOUT_FRAME_SETTINGS
    )
    rows = [{"arg1": text, "arg2": word} for text in (word, "synonym", "Synonym", "zzz", "qqq")]
    predictions = get_columns(predict_rows(results, rows), "Temporal")
    np.testing.assert_allclose(predictions[1:3], predictions[0], atol=1e-6)
    assert len({predictions[0], predictions[3], predictions[4]}) == 3
    assert get_columns(predict_rows(results, rows[4:]), "Temporal") == pytest.approx(predictions[4], abs=1e-6)

    moved = vectors.rename(tmp_path / "moved.txt")
    assert predict_rows(results, rows[:1])
    assert "moved" in get_error_message(results, rows) and "--vectors" in get_error_message(results, rows)
    assert get_columns(predict_rows(results, rows, "--vectors", moved), "Temporal").tolist() == predictions.tolist()
    moved.write_text(moved.read_text().replace(f"{word} ", "other "))
    assert "changed" in get_error_message(results, rows, "--set", f"vectors={moved}")


def run_untagged_sweep(directory, transform, **data):
    """Runs a sweep on pairs without frames, which the run tags. `transform` is applied to each argument's text."""
    texts = [" ".join(word[0] for word in parse_words(sentence)) for sentence in SENTENCES]
    rows = [
        {
            "id": f"p{i}",
            "split": ["train", "train", "dev", "test"][i % 4],
            "sense": "Temporal" if i % 3 else "Expansion",
            "arg1": transform(texts[i % len(texts)]),
            "arg2": transform(texts[i // 4]),
        }
        for i in range(120)
    ]
    (directory / "pairs.tsv").write_text(format_tsv(rows))
    words = sorted({word for text in texts for word in text.split()})
    values = np.random.default_rng(0).normal(size=(len(words), 4))
    (directory / "v.txt").write_text(
        "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, values, strict=True))
    )
    data |= {"pairs": "pairs.tsv", "vectors": "v.txt", "framenet": write_framenet(directory / "fn")}
    return run_sweep(directory, data, model="word+frame", seed=1), rows


@pytest.mark.parametrize(
    ("transform", "options", "tokens"),
    [
        (lambda text: text.replace(" .", "."), {}, "She slept , ( woke up ) ."),
        (lambda text: text.replace("nap .", "nap(s)"), {}, "She slept , ( woke up ) ."),
        (lambda text: text.replace("nap ", "nap(s) "), {}, "She slept , ( woke up ) ."),
        (str, {"tokenise": "never"}, "She slept, (woke up)."),
    ],
    ids=["raw", "ambiguous pair", "other tokeniser", "never"],
)
def test_new_pairs_are_tagged_and_tokenised_as_in_training(tmp_path, transform, options, tokens):
    results, rows = run_untagged_sweep(tmp_path, transform, **options)
    assert_reproduces_stored_predictions(results, rows, ["id", "arg1", "arg2"])
    new_rows = [{"id": "raw", "arg1": "She slept, (woke up).", "arg2": "They ran"}]
    new_rows.append({"id": "as in corpus", "arg1": transform("They had a nap ."), "arg2": "They slept"})
    batch = predict_rows(results, new_rows + rows, columns=new_rows[0])
    assert batch[0]["arg1"] == tokens and batch[1]["frames2"] == "Sleep"
    assert ("nap(s)" in batch[1]["arg1"]) == ("nap(s)" in new_rows[1]["arg1"])
    for row, batched in zip(new_rows, batch, strict=False):
        (single,) = predict_rows(results, [row])
        assert float(single.pop("Temporal")) == pytest.approx(float(batched.pop("Temporal")), abs=1e-5)
        assert single == batched


def test_tagging_rejects_moved_or_changed_framenet(tmp_path):
    results, rows = run_untagged_sweep(tmp_path, str)
    expected = predict_rows(results, rows[:3])
    shutil.move(tmp_path / "fn", tmp_path / "moved")
    assert "moved" in get_error_message(results, rows[:3])
    assert (
        predict_rows(results, rows[:3], "--framenet", tmp_path / "moved") == expected == predict_rows(results, expected)
    )
    assert "changed" in get_error_message(
        results, rows[:3], "--framenet", write_framenet(tmp_path / "other", SENTENCES[:30])
    )


def test_pair_without_frames_has_same_probability_in_any_batch(results):
    untagged = PAIRS[0] | {"frames1": "", "frames2": ""}
    single, batch = (predict_rows(results, rows, "--model", "frame") for rows in ([untagged], [untagged, PAIRS[1]]))
    assert get_columns(single, "Temporal") == pytest.approx(get_columns(batch[:1], "Temporal"), abs=1e-6)
    assert "no frame" in get_error_message(results, [untagged | {"frames1": "Thinng_1"}], "--model", "frame")


def test_weights_of_another_revision_are_rejected(results, tmp_path):
    copy = shutil.copy(results, tmp_path)
    row_index = [row["name"] for row in read_table(copy, "inputs")].index("revision:network")
    with h5py.File(copy, "r+") as file:
        file["inputs/hash"][row_index] = "0"
    assert 'revision 0 of "network"' in get_error_message(copy, PAIRS[:1])


def test_library_predictor_is_reusable_for_pairs_in_memory(results):
    names = ["arg1", "arg2", "frames1", "frames2"]
    rows = [PAIRS[0], PAIRS[1] | {"arg1": "a new word"}, PAIRS[2]]
    command = [
        BUILD / "tests/workflows/inference/predict_driver",
        results,
        *(row[name] for row in rows for name in names),
    ]
    header, *lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    np.testing.assert_allclose(np.loadtxt(lines), get_columns(predict_rows(results, rows), *header.split()), atol=1e-5)


def test_external_features_must_be_supplied_for_new_pairs(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(len(PAIRS), 5)).astype(np.float32)
    test = [i for i, row in enumerate(PAIRS) if row["split"] == "test"]
    np.save(tmp_path / "all.npy", matrix)
    np.save(tmp_path / "test.npy", matrix[test])
    results = run_sweep(tmp_path, {"features": {"bert": "all.npy"}}, model="bert+frame", seed=1)
    assert "--features bert=" in get_error_message(results, PAIRS)
    predictions = predict_rows(results, [PAIRS[i] for i in test], "--features", f"bert={tmp_path / 'test.npy'}")
    np.testing.assert_allclose(
        get_columns(predictions, "Temporal"), read_test_predictions(results, read_table(results)[0]["id"])[1], atol=1e-5
    )
    assert "bert+frame" in run_discosweep("explain", results, "--id", "p2").stdout


def replace_dataset(file, path, transform):
    """Replaces the dataset at `path` by `transform` of its values, or deletes it if `transform` is None."""
    values = file[path][:]
    del file[path]
    if transform:
        file[path] = transform(values)


@pytest.fixture(scope="module")
def single_job_results(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("single_job"), model="word+frame", seed=1, word_dim=5)


STORED_ARRAYS = [
    *(f"shared/{{words_id}}/{name}" for name in ("vectors", "known", "spread", "pca_mean", "pca_axes", "source_hash")),
    "shared/{transe_id}/frame_vectors",
    "runs/{id}/weights/output",
]
ROWS_WITH_NEW_WORD = [PAIRS[0] | {"arg1": "zzz"}]


@pytest.mark.parametrize("transform", [None, lambda values: values[1:]], ids=["missing", "truncated"])
@pytest.mark.parametrize("path_template", [*STORED_ARRAYS, "jobs/hidden"])
def test_corrupt_array_is_rejected_with_its_path(single_job_results, tmp_path, path_template, transform):
    copy = shutil.copy(single_job_results, tmp_path)
    path = path_template.format_map(read_table(copy)[0])
    with h5py.File(copy, "r+") as file:
        replace_dataset(file, path, transform)
    message = get_error_message(copy, ROWS_WITH_NEW_WORD)
    assert copy in message and f"/{path}" in message


@pytest.mark.sanitize
def test_arrays_of_another_numeric_type_are_converted(single_job_results, tmp_path):
    copy = shutil.copy(single_job_results, tmp_path)
    (job,) = read_table(copy)
    with h5py.File(copy, "r+") as file:
        for path_template in [*STORED_ARRAYS, "jobs/hidden", "jobs/word_dim"]:
            if not path_template.endswith("source_hash"):
                replace_dataset(file, path_template.format_map(job), lambda values: values.astype(np.float64))
    assert predict_rows(copy, ROWS_WITH_NEW_WORD) == predict_rows(single_job_results, ROWS_WITH_NEW_WORD)
