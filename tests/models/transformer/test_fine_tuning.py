"""`transformer` on the CPU, with a tiny random encoder. Each Python process takes seconds to import PyTorch, so the
tests share one sweep."""

import dataclasses
import http.server
import importlib.util
import io
import os
import random
import re
import shutil
import signal
import sys
import threading
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from support.background_run import BackgroundRun, wait_until
from support.external import CLASSES, PAIRS, get_split_pairs, list_comparisons
from support.harness import ROOT, run_discosweep
from support.named_corpora import write_pairs
from support.sweeps import DATA, read_table, write_sweep

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="run `make deps-torch`")

HUB_NAME = "test/tiny"
COMMIT = "a" * 40
EPOCH_COUNT = 3


@pytest.fixture(scope="module")
def example():
    """The module analysis/examples/transformer.py."""
    spec = importlib.util.spec_from_file_location("transformer_example", ROOT / "analysis/examples/transformer.py")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.torch.set_num_threads(1)
    module.select_device = lambda: module.torch.device("cpu")
    return module


@pytest.fixture(scope="module")
def tiny_model(example, tmp_path_factory):
    """The directory of a one-layer BERT, whose vocabulary has the words and frames of the demo."""
    text = " ".join(pair[column] for pair in PAIRS for column in ("arg1", "arg2", "frames1", "frames2"))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "_", *sorted(set(re.findall("[a-z0-9]+", text.lower())))]
    directory = tmp_path_factory.mktemp("tiny_model")
    transformers = example.transformers
    transformers.BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(directory)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    example.torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(tokens), max_position_embeddings=64, **sizes)
    transformers.BertModel(config).save_pretrained(directory)
    return directory


def add_cached_revision(cache, model_directory, commit):
    repository = cache / ("models--" + HUB_NAME.replace("/", "--"))
    shutil.copytree(model_directory, repository / "snapshots" / commit)
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs" / "main").write_text(commit)


@pytest.fixture(scope="module")
def hub(tiny_model, tmp_path_factory):
    """A cache that has HUB_NAME, and a mock hub that has no model and records its requests."""
    requests = []

    class EmptyHub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD

    cache = tmp_path_factory.mktemp("hub_cache")
    add_cached_revision(cache, tiny_model, COMMIT)
    with http.server.HTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever).start()
        environment = {name: value for name, value in os.environ.items() if not name.upper().endswith("_PROXY")} | {
            "HF_HUB_CACHE": str(cache),
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_ETAG_TIMEOUT": "10",
            "CUDA_VISIBLE_DEVICES": "",
        }
        yield SimpleNamespace(cache=cache, requests=requests, environment=environment)
        server.shutdown()


def write_transformer_sweep(path, data=(), top=(), **settings):
    defaults = {"pretrained_model": HUB_NAME, "learning_rate": 0.01, "batch_size": 32, "max_epochs": EPOCH_COUNT}
    top = {"programs": {"transformer": {"python": sys.executable, "settings": defaults}}} | dict(top)
    return write_sweep(path, data, top, **{"max_epochs": None} | settings)


@pytest.fixture(scope="module")
def study(hub, tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    models = ["transformer", "transformer+frame", "frame"]
    sweep = write_transformer_sweep(directory / "s.yaml", model=models, relation=["Temporal", "all"], seed=[1, 2])
    out = directory / "r.h5"
    run_discosweep("run", sweep, "--out", out, "--workers", 1, env=hub.environment)
    jobs = [job for job in read_table(out) if job["model"] != "frame"]
    return SimpleNamespace(sweep=sweep, out=out, jobs=jobs, hub_requests=list(hub.requests))


def find_job(study, *key):
    return next(job for job in study.jobs if (job["model"], job["relation"], job["seed"]) == key)


def read_run_array(path, job, name):
    with h5py.File(path) as file:
        return file[f"runs/{job['id']}/{name}"][:]


def create_job(directory, pretrained_model, relation, seed):
    """Returns a job of the study, as a function receives it."""
    tables = {
        split: [pair | {"label": int(relation in pair["sense"])} for pair in get_split_pairs(split)]
        for split in ("train", "dev", "test")
    }
    settings = {"pretrained_model": str(pretrained_model), "learning_rate": 0.01, "batch_size": 32}
    job = SimpleNamespace(**tables, relation=relation, seed=seed, settings=settings | {"max_epochs": EPOCH_COUNT})
    job.checkpoint_directory = job.output_directory = directory
    job.log_metrics = lambda **_: None
    return job


def test_cached_model_trains_without_hub_requests(study):
    assert study.hub_requests == []
    assert len({read_run_array(study.out, job, "predictions/test").tobytes() for job in study.jobs}) == 8
    for job in study.jobs:
        losses = read_run_array(study.out, job, "history/loss")
        assert len(losses) == EPOCH_COUNT and losses[-1] < losses[0]
    assert find_job(study, "transformer+frame", "Temporal", 1)["test_f1"] > 0.6


def test_predictions_are_from_epoch_with_best_dev_f1(study):
    for job in study.jobs:
        dev_scores = read_run_array(study.out, job, "history/dev_f1")
        assert job["best_epoch"] == dev_scores.argmax() + 1
        assert job["dev_f1"] == pytest.approx(dev_scores.max(), abs=1e-6)


def test_default_comparisons_test_frames_and_other_models(study):
    assert set(list_comparisons(read_table(study.out, "tests"))) == {
        ("transformer", "frame"),
        ("transformer+frame", "frame"),
        ("transformer+frame", "transformer"),
    }


def test_predict_reproduces_stored_test_predictions(study, hub):
    result = run_discosweep("predict", study.out, DATA["pairs"], "--model", "transformer+frame", env=hub.environment)
    table = pd.read_csv(io.StringIO(result.stdout), sep="\t")[[pair["split"] == "test" for pair in PAIRS]]
    jobs = {job["relation"]: job for job in study.jobs if job["id"] in result.stderr}
    for relation, columns in [("Temporal", ["Temporal"]), ("all", [f"all:{name}" for name in CLASSES])]:
        expected = read_run_array(study.out, jobs[relation], "predictions/test")
        np.testing.assert_allclose(table[columns].to_numpy().ravel(), expected.ravel(), atol=1e-5)


def test_job_resumes_within_epoch_to_same_result_and_predicts_other_corpus(study, hub, tmp_path):
    target_path = write_pairs(tmp_path / "target.tsv", get_split_pairs("test"))
    corpora = {"demo": {"pairs": DATA["pairs"], "test_on": "target"}, "target": {"pairs": target_path}}
    sweep = write_transformer_sweep(
        tmp_path / "s.yaml", {"pairs": None}, {"corpora": corpora}, model="transformer+frame", seed=2
    )
    out = tmp_path / "r.h5"
    # The job waits for its SIGTERM within the second epoch, which is too short to hit by timing.
    (tmp_path / "sitecustomize.py").write_text(PAUSE_HOOK.format(marker=str(tmp_path / "paused")))
    with BackgroundRun(sweep, out, env=hub.environment | {"PYTHONPATH": str(tmp_path)}) as run:
        wait_until((tmp_path / "paused").exists, poll_interval_seconds=0.05)
        run.list_processes()
        run.process.send_signal(signal.SIGTERM)
        run.wait_for_exit(75)
    run_discosweep("run", sweep, "--out", out, env=hub.environment | {"PYTHONPATH": str(tmp_path)})
    [job] = read_table(out)
    step_count = int(re.search(r"Resumed after step (\d+)", (tmp_path / f"r.h5.logs/{job['id']}.log").read_text())[1])
    assert step_count % -(-len(get_split_pairs("train")) // 32) == 6
    reference = find_job(study, "transformer+frame", "Temporal", 2)
    for name in ("predictions/dev", "predictions/test", "history/loss", "history/dev_f1"):
        assert read_run_array(out, job, name).tobytes() == read_run_array(study.out, reference, name).tobytes()
    expected = read_run_array(out, job, "predictions/test")
    np.testing.assert_allclose(read_run_array(out, job, "predictions/test_target"), expected, atol=1e-5)


PAUSE_HOOK = """
import os, sys, time

def pause_once(frame, event, argument):
    if event == "call" and frame.f_code.co_name == "compute_gradients":
        training = frame.f_back.f_locals
        if (training["epoch_index"], training["batch_index"]) == (1, 5):
            sys.setprofile(None)
            os.mkdir({marker!r})
            while not training["pending_signals"]:
                time.sleep(0.01)

def start_profile(event, arguments):
    if event == "os.mkdir" and ".checkpoints" in str(arguments[0]) and not os.path.exists({marker!r}):
        sys.setprofile(pause_once)

sys.addaudithook(start_profile)
"""


def test_new_hub_revision_changes_job_ids(study, hub, tiny_model, tmp_path):
    add_cached_revision(tmp_path, tiny_model, "b" * 40)
    environment = hub.environment | {"HF_HUB_CACHE": str(tmp_path)}
    result = run_discosweep("run", study.sweep, "--out", study.out, "--dry-run", env=environment)
    assert "4 done, 8 to run" in result.stdout + result.stderr
    assert f"{HUB_NAME}@{COMMIT}" in [row["path"] for row in read_table(study.out, "inputs")]


def test_unknown_model_is_reported_before_any_job(hub, tmp_path):
    sweep = write_transformer_sweep(tmp_path / "s.yaml", model=["word", "transformer"], pretrained_model="test/absent")
    message = run_discosweep("run", sweep, status=2, env=hub.environment).stderr
    assert 'cannot load pretrained_model "test/absent"' in message
    assert [path.name for path in tmp_path.iterdir()] == ["s.yaml"]


def test_example_on_local_directory_equals_built_in_model(example, study, tiny_model, tmp_path):
    job = find_job(study, "transformer", "Temporal", 2)
    _, test = example.train(create_job(tmp_path, tiny_model, "Temporal", 2))
    np.testing.assert_allclose(test, read_run_array(study.out, job, "predictions/test").ravel(), atol=1e-5)


def test_example_has_defaults_of_built_in_model(example):
    source = (ROOT / "src/models/transformer/transformer_component.c").read_text()
    defaults = dict(re.findall(r'name = "(\w+)", .type = \w+, .default_text = "([^"]+)"', source))
    expected = dataclasses.asdict(example.Settings())
    del expected["append_frames"]
    assert {name: type(expected[name])(text) for name, text in defaults.items()} == expected


def test_long_pair_is_truncated_to_model_positions(example, tiny_model):
    model = example.create_model(str(tiny_model), ["a", "b"], 1)
    rows = [{"arg1": "rese " * 500, "arg2": "pabo"}, {"arg1": "", "arg2": "pabo"}]
    probabilities = example.predict_rows(model, rows, example.Settings(str(tiny_model)))
    assert probabilities.sum(dim=1).tolist() == pytest.approx([1, 1])


def test_model_without_tokeniser_files_is_rejected(example, tiny_model, tmp_path):
    shutil.copy(tiny_model / "config.json", tmp_path)
    with pytest.raises((OSError, ValueError), match="(?i)tokeni[sz]er"):
        example.load_tokeniser(str(tmp_path))


def test_batches_cover_each_pair_once_with_little_padding(example):
    lengths = np.random.default_rng(0).integers(5, 200, 2001).tolist()
    batches = example.draw_batches(lengths, 16, random.Random(1))
    assert sorted(index for batch in batches for index in batch) == list(range(2001))
    assert len(batches) == 126
    assert sum(len(batch) * max(lengths[index] for index in batch) for batch in batches) < 1.05 * sum(lengths)


def test_dev_scores_equal_scikit_learn(example):
    generator = np.random.default_rng(0)
    probabilities, labels = generator.integers(0, 6, (60, 3)) / 5, generator.integers(0, 3, 60)
    tensor = example.torch.tensor
    expected = f1_score(labels, probabilities.argmax(axis=1), average="macro")
    assert example.compute_macro_f1(tensor(probabilities), tensor(labels)) == pytest.approx(expected)
    expected = max(f1_score(labels == 1, probabilities[:, 1] >= value) for value in set(probabilities[:, 1]))
    assert example.compute_max_binary_f1(tensor(probabilities), tensor(labels == 1).long()) == pytest.approx(expected)
