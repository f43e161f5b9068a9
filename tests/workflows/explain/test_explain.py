"""`explain` against numpy and SciPy, computed from the stored arrays."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import stats
from support.harness import run_discosweep
from support.japanese import parse_tsv
from support.plots import run_discosweep_plot
from support.sweeps import DATA, read_table, write_sweep
from support.tiny_framenet import format_document, format_relation

PAIRS = parse_tsv(Path(DATA["pairs"]).read_text())
UNITS = {
    "Thing_1": ["thing 1.n", "alpha.n", "alpha.v", "Beta.n", "two words.n", "absent.n"],
    "Thing_2": ["w1.n", "w2.n"],
}


def run_sweep(directory, data=(), top=(), **settings):
    run_discosweep("run", write_sweep(directory / "s.yaml", data, top, **settings), "--out", directory / "r.h5")
    return directory / "r.h5"


def run_explain(results, *arguments):
    return json.loads(run_discosweep("explain", results, *arguments, "--format", "json").stdout)


def get_explain_error(results, *arguments):
    result = run_discosweep("explain", results, *arguments, status=2)
    assert not result.stdout
    return result.stderr


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("explain"), model=["frame", "word+frame"])


def list_jobs(results, model="frame"):
    return [job for job in read_table(results) if job["model"] == model]


class AttentionOracle:
    """A reference implementation of the attention, with a matrix product for every frame pair."""

    def __init__(self, results, job):
        with h5py.File(results) as file:
            shared, weights = file[f"shared/{job['framenet_id']}"], file[f"runs/{job['id']}/weights"]
            self.frame_names, relations = shared["frames"].asstr()[:].tolist(), shared["relations"].asstr()[:]
            self.links = {(self.frame_names[a], relations[r], self.frame_names[b]) for a, r, b in shared["triples"][:]}
            self.frame_vectors = file[f"shared/{job['transe_id']}/frame_vectors"][:]
            self.w, self.b, self.z = (weights[f"attention{end}"][:] for end in ("", "_bias", "_score"))

    def compute_attention(self, pair):
        vectors = dict(zip(self.frame_names, self.frame_vectors.astype(float), strict=True))
        vectors[""] = np.zeros(self.frame_vectors.shape[1])
        first, second = ([vectors[name] for name in pair[side].split(" ")] for side in ("frames1", "frames2"))
        scores = np.exp([[np.tanh(np.r_[f, g, f - g] @ self.w + self.b) @ self.z for g in second] for f in first])
        return scores / scores.sum()

    def find_linked_cells(self, pair, link="Precedes", parents=("arg1", "arg2")):
        def is_linked(f, g):
            return any(((f, link, g) if side == "arg1" else (g, link, f)) in self.links for side in parents)

        return np.array([[is_linked(f, g) for g in pair["frames2"].split(" ")] for f in pair["frames1"].split(" ")])


def compute_jackknife_variance(values, groups):
    values, groups = np.asarray(values, float), np.asarray(groups)
    leave_one_out_means = np.array([values[groups != group].mean() for group in set(groups)])
    return leave_one_out_means.var() * (len(leave_one_out_means) - 1), len(leave_one_out_means)


@pytest.mark.sanitize
def test_pair_topic_matches_reference_attention(results):
    job = list_jobs(results, "word+frame")[1]
    oracle, test_pairs = AttentionOracle(results, job), [pair for pair in PAIRS if pair["split"] == "test"]
    pair_index, pair = next(
        (i, pair) for i, pair in enumerate(test_pairs) if oracle.find_linked_cells(pair, parents=["arg1"]).any()
    )
    text_arguments = [f"--{name}={pair[name]}" for name in ("arg1", "arg2", "frames1", "frames2")]
    with h5py.File(results) as file:
        probability = file[f"runs/{job['id']}/predictions/test"][pair_index]
    for pair_arguments in ["--id", pair["id"]], text_arguments:
        report = run_explain(results, "pair", *pair_arguments, "--job", job["id"])
        assert report["models"][0]["probability"] == pytest.approx(probability, abs=1e-5)
        weights = [cell["weight"] for cell in report["cells"]]
        assert weights == sorted(weights, reverse=True) and len(weights) == oracle.compute_attention(pair).size
        for cell in report["cells"]:
            position = cell["place1"] - 1, cell["place2"] - 1
            assert cell["weight"] == pytest.approx(oracle.compute_attention(pair)[position], abs=1e-5)
            assert cell["frame1"] == pair["frames1"].split()[position[0]]
            assert cell["frame2"] == pair["frames2"].split()[position[1]]
            is_linked = oracle.find_linked_cells(pair, parents=["arg1"])[position]
            assert ("Precedes" in cell["links"].split(", ")) == is_linked


def test_top_cells_are_the_first_of_a_large_matrix(results):
    frames = " ".join(pair["frames1"] for pair in PAIRS[:30])  # repeated frames give equal weights
    arguments = ["pair", "--arg1=x", "--arg2=y", f"--frames1={frames}", f"--frames2={frames}", "--relation=Temporal"]
    cells = run_explain(results, *arguments)["cells"]
    assert len(cells) == len(frames.split()) ** 2 > 1000
    assert cells == sorted(cells, key=lambda cell: (-cell["weight"], cell["place1"], cell["place2"]))
    assert run_explain(results, *arguments, "--top", 37)["cells"] == cells[:37]


def test_pair_topic_averages_class_probabilities_over_seeds(tmp_path):
    results = run_sweep(tmp_path, top={"keep_weights": "all"}, relation="all", model="frame", seed="1..2")
    pair = next(pair for pair in PAIRS if pair["split"] == "test")
    with h5py.File(results) as file:
        classes = file.attrs["classes"].split(";")
        expected = np.mean([file[f"runs/{job['id']}/predictions/test"][0] for job in read_table(results)], axis=0)
    rows = run_explain(results, "pair", "--id", pair["id"], "--mean")["models"]
    assert [row["class"] for row in rows] == classes
    np.testing.assert_allclose([row["probability"] for row in rows], expected, atol=1e-5)


@pytest.mark.sanitize
def test_attention_topic_interval_includes_documents_and_seeds(results):
    oracles = [AttentionOracle(results, job) for job in list_jobs(results)]
    masks = [(pair, oracles[0].find_linked_cells(pair)) for pair in PAIRS if pair["split"] == "test"]
    masks = [(pair, mask) for pair, mask in masks if 0 < mask.mean() < 1]
    excess = np.array([[o.compute_attention(pair)[mask].sum() - mask.mean() for pair, mask in masks] for o in oracles])
    document_variance, document_count = compute_jackknife_variance(
        excess.mean(axis=0), [pair["doc"] for pair, _ in masks]
    )
    seed_variance = excess.mean(axis=1).var(ddof=1) / 3
    degrees_of_freedom = (document_variance + seed_variance) ** 2 / (
        document_variance**2 / (document_count - 1) + seed_variance**2 / 2
    )
    expected = stats.t.interval(0.95, degrees_of_freedom, excess.mean(), np.sqrt(document_variance + seed_variance))
    (row,) = (
        row for row in run_explain(results, "attention", "--model", "frame")["attention"] if row["split"] == "test"
    )
    assert row["pairs"] == len(masks) > 10
    assert row["even"] == pytest.approx(100 * np.mean([mask.mean() for _, mask in masks]))
    assert row["given"] - row["even"] == pytest.approx(100 * excess.mean(), abs=1e-3)
    np.testing.assert_allclose([row["difference_low"], row["difference_high"]], 100 * np.array(expected), atol=1e-3)


def test_attention_topic_uses_only_test_pairs_of_each_fold(tmp_path):
    results = run_sweep(tmp_path, top={"keep_weights": "all"}, model="frame", folds=3, seed=1)
    fractions = []
    for job in read_table(results):
        oracle = AttentionOracle(results, job)
        with h5py.File(results) as file:
            pairs = [PAIRS[i] for i in file[f"runs/{job['id']}/rows/test"][:]]
        fractions += [
            oracle.compute_attention(p)[oracle.find_linked_cells(p)].sum()
            for p in pairs
            if 0 < oracle.find_linked_cells(p).mean() < 1
        ]
    (row,) = run_explain(results, "attention")["attention"]
    assert (row["pairs"], row["given"]) == (len(fractions), pytest.approx(100 * np.mean(fractions), abs=1e-3))


@pytest.mark.parametrize(("link", "parent"), [("Precedes", "either"), ("Precedes", "arg2"), ("Inheritance", "arg1")])
def test_occurrence_topic_matches_reference_intervals(results, link, parent):
    oracle = AttentionOracle(results, list_jobs(results)[0])
    parents = ["arg1", "arg2"] if parent == "either" else [parent]
    rows = run_explain(results, "occurrence", "--link", link.lower(), "--parent-in", parent)["occurrence"]
    assert [row["split"] for row in rows] == ["train", "dev", "test", "all"]
    for row in rows:
        for kind, positive in ("positive", True), ("negative", False):
            pairs = [p for p in PAIRS if row["split"] in ("all", p["split"]) and ("Temporal" in p["sense"]) == positive]
            has_link = [oracle.find_linked_cells(pair, link, parents).any() for pair in pairs]
            assert (row[f"{kind}s_linked"], row[f"{kind}s"]) == (sum(has_link), len(has_link))
            proportion = np.mean(has_link)
            variance, _ = compute_jackknife_variance(has_link, [pair["doc"] for pair in pairs])
            sample_size = min(len(has_link), proportion * (1 - proportion) / variance) if variance else len(has_link)
            success_count, failure_count = proportion * sample_size, sample_size - proportion * sample_size
            low = stats.beta.ppf(0.025, success_count, failure_count + 1) if proportion else 0
            high = stats.beta.isf(0.025, success_count + 1, failure_count)
            np.testing.assert_allclose([row[f"{kind}_share_low"], row[f"{kind}_share_high"]], [100 * low, 100 * high])
        lower_margin = np.hypot(
            *(row[f"{k}_share"] - row[f"{k}_share_{e}"] for k, e in (("positive", "low"), ("negative", "high")))
        )
        assert row["difference_low"] == pytest.approx(row["positive_share"] - row["negative_share"] - lower_margin)


@pytest.mark.sanitize
def test_neighbours_topic_searches_complete_vectors_file(results, tmp_path):
    directory = shutil.copytree(DATA["framenet"], tmp_path / "fn")
    units = [f'<lu name="{unit}" frameName="{frame}"/>' for frame, names in UNITS.items() for unit in names]
    (directory / "luIndex.xml").write_text(format_document("luIndex", units))
    words = [f"w{i}" for i in range(700)] + ["thing_1", "alpha", "beta", "two_words"]
    values = np.random.default_rng(1).normal(size=(len(words), 12))
    values[-3:-1] += 3 * values[-4]
    (tmp_path / "v.txt").write_text(
        "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, values, strict=True))
    )
    cosines = values @ values[-4] / np.linalg.norm(values, axis=1) / np.linalg.norm(values[-4])
    nearest = [words[i] for i in np.argsort(-cosines)[1:21]]
    files = ["--vectors", tmp_path / "v.txt", "--framenet", directory, "--top", "20"]

    report = run_explain(results, "neighbours", "--frame", "thing_1", *files)
    assert report["nearest"] == [", ".join(nearest)]
    ranks = {"alpha": nearest.index("alpha") + 1, "Beta": nearest.index("beta") + 1, "two_words": None, "absent": None}
    assert {row["word"]: row["rank"] for row in report["frame_words"]} == ranks
    (row,) = report["neighbours"]
    assert (row["centre"], row["words"], row["lacking"], row["near"]) == ("thing_1", 4, 1, 2)
    np.testing.assert_allclose(
        [row["share_low"], row["share_high"]], 100 * np.array(stats.binomtest(2, 3).proportion_ci())
    )
    all_frame_rows = run_explain(results, "neighbours", "--frame", "all", *files)["neighbours"]
    assert all_frame_rows[0] == row and (all_frame_rows[-1]["frame"], all_frame_rows[-1]["words"]) == ("all", 5)
    assert "no vector" in get_explain_error(results, "neighbours", "--frame", "Thing_1", "--word", "absent", *files)


def run_link_prediction(directory, relations):
    """Returns the `transe` rows, by their "triples" value, and the frame count of a graph with `relations`."""
    names = {name for pair in PAIRS for name in (pair["frames1"] + " " + pair["frames2"]).split()}
    names |= {name for pairs in relations.values() for pair in pairs for name in pair}
    (directory / "fn").mkdir(parents=True)
    (directory / "fn/frameIndex.xml").write_text(
        format_document("frameIndex", [f'<frame name="{n}"/>' for n in sorted(names)])
    )
    (directory / "fn/frRelation.xml").write_text(
        format_document("frameRelations", [format_relation(*r) for r in relations.items()])
    )
    results = run_sweep(
        directory, {"framenet": "fn"}, model="frame", seed=1, max_epochs=1, frame_dim=16, transe_epochs=300
    )
    return {row["triples"]: row for row in run_explain(results, "transe")["transe"] if row["link"] == "all"}, len(names)


def test_transe_topic_predicts_links_only_in_structured_graph(tmp_path):
    blocks = [(f"P{b}_{i}", f"C{b}_{k}") for b in range(8) for i in range(4) for k in range(12)]
    rows, frame_count = run_link_prediction(tmp_path / "blocks", {"Using": blocks})
    assert rows["held out"]["count"] == len(blocks)
    assert rows["chance"]["mean_rank"] == pytest.approx((frame_count - (3 + 11) / 2 + 1) / 2)
    assert rows["held out"]["mean_rank"] < 3  # unfiltered, a triple's siblings would make it at least 4.5

    unrelated = [(f"P{i}", f"C{i}") for i in range(150)]  # a held-out frame is in no other triple
    rows, _ = run_link_prediction(tmp_path / "unrelated", {"Using": unrelated})
    assert rows["trained on"]["hits_at_10"] > 90 and rows["held out"]["hits_at_10"] < 20
    assert rows["held out, frames seen"]["count"] == 0


@pytest.mark.sanitize
def test_vectors_topic_exports_frame_vectors_of_job(results):
    job = list_jobs(results)[2]
    oracle = AttentionOracle(results, job)
    header, *lines = run_discosweep("explain", results, "vectors", "--job", job["id"]).stdout.splitlines()
    assert header == f"{len(oracle.frame_names)} 7" and [line.split()[0] for line in lines] == oracle.frame_names
    assert np.array_equal(np.array([line.split()[1:] for line in lines], np.float32), oracle.frame_vectors)
    binary = run_discosweep("explain", results, "vectors", "--job", job["id"], "--format", "binary", encoding="latin-1")
    entries = b"".join(
        f"{n} ".encode() + v.tobytes() + b"\n" for n, v in zip(oracle.frame_names, oracle.frame_vectors, strict=True)
    )
    assert binary.stdout == f"{header}\n{entries.decode('latin-1')}".replace("\r\n", "\n").replace("\r", "\n")


@pytest.mark.parametrize("output_format", ["text", "markdown", "latex", "csv"])
def test_default_topic_reports_available_analyses(results, output_format):
    text = run_discosweep("explain", results, "--format", output_format).stdout
    assert "Sleep" in text and "Precedes" in text and text.count("train") >= 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["atention"], '"attention"'),
        (["pair"], "requires either --id"),
        (["--id", "p0"], 'id "p0"'),
        (["pair", "--arg1", " ", "--arg2", "x"], "empty"),
        (["pair", "--id", "p1", "--model", "word"], "component frame"),
        (["occurrence", "--link", "Preceeds"], '"Precedes"'),
        (["occurrence", "--relation", "Temporl"], "no pair has the sense"),
        (["transe", "--link", "Using"], "does not accept --link"),
        (["--frame", "Slep"], 'unknown frame "Slep"'),
        (["--format", "docx"], '"docx"'),
    ],
)
@pytest.mark.sanitize
def test_invalid_option_is_rejected_with_its_cause(results, arguments, cause):
    assert cause in get_explain_error(results, *arguments)


def test_moved_or_changed_corpus_is_detected(tmp_path):
    results = run_sweep(tmp_path, {"pairs": shutil.copy(DATA["pairs"], tmp_path / "p.tsv")}, model="frame", seed=1)
    expected = run_explain(results, "attention")
    moved = (tmp_path / "p.tsv").rename(tmp_path / "moved.tsv")
    assert "has moved" in get_explain_error(results, "attention")
    assert run_explain(results, "attention", "--pairs", moved) == expected
    for old, new in ("Thing_12", "Thing_13"), ("Temporal", "Expansion"):
        moved.write_text(Path(DATA["pairs"]).read_text().replace(old, new, 1))
        assert "changed since the training run" in get_explain_error(results, "--pairs", moved)


def test_heat_map_is_identical_from_json_and_csv(results, tmp_path):
    def plot_attention(output_format, *flags, status=0):
        path = tmp_path / f"pair.{output_format}"
        path.write_text(run_discosweep("explain", results, "--id", "p2", "--format", output_format, *flags).stdout)
        return run_discosweep_plot("attention", path, "--out", tmp_path / output_format, status=status)

    images = [Path(plot_attention(output_format).stdout.split()[0]) for output_format in ("json", "csv")]
    assert images[0].name == "attention-Temporal.png" and images[0].read_bytes() == images[1].read_bytes()
    assert "--top" in plot_attention("json", "--top", "3", status=2).stderr


def copy_with_replaced_dataset(results, directory, name, values):
    """Returns a copy of `results` in which the dataset `name` has `values`, or is absent if they are None."""
    path = shutil.copy(results, directory / "damaged.h5")
    with h5py.File(path, "r+") as file:
        del file[name]
        if values is not None:
            file[name] = values
    return path


@pytest.mark.parametrize(
    ("arguments", "name", "values"),
    [
        (["attention"], "runs/{id}/weights/attention", None),
        (["pair", "--id", "p1"], "runs/{id}/weights/attention_bias", np.zeros(2, np.float32)),
        (["vectors"], "shared/{transe_id}/frame_vectors", np.zeros((3, 7), np.float32)),
        (["attention"], "shared/{framenet_id}/triples", np.full((2, 3), 10**6, np.uint32)),
    ],
)
def test_damaged_array_is_rejected_with_its_path(results, tmp_path, arguments, name, values):
    job = list_jobs(results)[0]
    damaged = copy_with_replaced_dataset(results, tmp_path, name.format(**job), values)
    assert name.format(**job) in get_explain_error(damaged, *arguments, "--job", job["id"])


def test_transe_topic_rejects_invalid_stored_setting(results, tmp_path):
    damaged = copy_with_replaced_dataset(results, tmp_path, "jobs/frame_dim", np.full(len(read_table(results)), -1))
    assert "frame_dim" in get_explain_error(damaged, "transe")
