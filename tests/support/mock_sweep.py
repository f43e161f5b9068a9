"""Sweeps with generated predictions, evaluated by evaluation_driver, and reference implementations of the scores."""

import itertools
import json
import subprocess
from collections import defaultdict

import numpy as np
from scipy import stats
from support.harness import BUILD

DRIVER = BUILD / "tests/results/evaluation/evaluation_driver"
RELATIONS = ["Comparison", "Contingency", "Expansion", "Temporal"]
SMALL_SAMPLE_FACTORS = {2: (8, 0), 3: (1.5, 3), 4: (1, 1)}
JOB_SPEC_COLUMNS = {"folds", "fold", "fold_seed"}


class MockSweep:
    """Every pair is a test pair. An element of `senses` may contain several senses, joined by ";".

    With `document_count` 0, the pairs have no document names. `metadata` are attributes of the results file.
    """

    def __init__(self, pair_count=240, document_count=12, senses=None, **metadata):
        self.rng = np.random.default_rng(5)
        self.senses = list(self.rng.choice(RELATIONS, pair_count) if senses is None else senses)
        self.documents = np.sort(self.rng.integers(0, max(document_count, 1), len(self.senses)))
        self.has_document_names = document_count > 0
        self.metadata = {"by": "vectors word_dim tune_words", "classes": ";".join(RELATIONS), "version": "9.9"}
        self.metadata |= metadata
        self.plan, self.jobs, self.failures = [], [], []
        self.models, self.predictions = {}, {}

    def get_labels(self, relation):
        return np.array([relation in sense.split(";") for sense in self.senses])

    def draw_predictions(self, relation, accuracy):
        is_correct = self.rng.random(len(self.senses)) < accuracy
        if relation != "all":
            return (self.get_labels(relation) == is_correct).astype(float)
        gold = [RELATIONS.index(sense.split(";")[0]) for sense in self.senses]
        class_count = self.metadata["classes"].count(";") + 1
        return np.eye(class_count)[np.where(is_correct, gold, self.rng.integers(0, class_count, len(gold)))]

    def add_job(
        self,
        model,
        seed,
        predictions=None,
        relation="Temporal",
        state="finished",
        indices=None,
        scores=None,
        **settings,
    ):
        """Plans one job, whose `state` is finished, failed or pending. `indices` are the test pairs of its fold.

        The driver fails if it reads a job without `predictions`.
        """
        job_id = f"job{len(self.plan)}"
        dropped = settings.pop("dropped", 0)
        spec = {"id": job_id, "relation": relation, "model": model, "seed": int(seed), **settings}
        self.plan.append({**spec, "dropped": dropped})
        setting_names = [name for name in settings if name not in JOB_SPEC_COLUMNS]
        self.models.setdefault(model, {"name": model, "settings": setting_names, "baselines": []})
        if state == "failed":
            self.failures.append({"id": job_id, "reason": "killed by signal 9"})
        if state == "finished":
            self.jobs.append({**spec, "dev_f1": 0.5, "threshold": 0.5, **(scores or {})})
        if predictions is not None:
            values = np.asarray(predictions if indices is None else predictions[indices], float)
            column_count = values.shape[1] if values.ndim > 1 else 0
            self.predictions[job_id] = {"values": values.ravel().tolist(), "column_count": column_count}
            if indices is not None:
                self.predictions[job_id]["indices"] = indices.tolist()

    def add_model(self, name, accuracy, seeds=range(1, 6), relations=("Temporal",), baselines=None, **settings):
        """Adds one finished job for each relation and seed, and returns their predictions."""
        runs = []
        for relation, seed in itertools.product(relations, seeds):
            runs.append(self.draw_predictions(relation, accuracy))
            test_f1 = 0.0 if relation == "all" else float(compute_f1(runs[-1], self.get_labels(relation)))
            self.add_job(name, seed, runs[-1], relation, scores={"dev_f1": accuracy, "test_f1": test_f1}, **settings)
        if baselines:
            self.set_baselines(name, *baselines)
        return np.array(runs)

    def set_baselines(self, model, *baselines):
        """Sets the models that the default family compares `model` with."""
        self.models[model]["baselines"] = list(baselines)

    def build_driver_input(self, request):
        examples = [
            {"doc": f"d{document}" if self.has_document_names else "", "sense": str(sense), "split": "test"}
            for document, sense in zip(self.documents, self.senses, strict=True)
        ]
        return {
            **{name: getattr(self, name) for name in ("metadata", "plan", "jobs", "failures", "predictions")},
            "examples": examples,
            "models": list(self.models.values()),
            "inputs": [{"name": "pairs", "hash": "0123456789abcdef"}, {"name": "revision:word", "hash": "1"}],
            "request": request,
        }

    def run_driver(self, status=0, **request):
        """`request` may have a, b, test, correction, alpha, margin, format and check_plan."""
        driver_input = json.dumps(self.build_driver_input(request))
        result = subprocess.run(DRIVER, input=driver_input, capture_output=True, text=True, timeout=120)
        assert result.returncode == status, result.stderr
        return result

    def compute_tables(self, **request):
        """Returns the evaluation tables as lists of rows. NaN is None, and infinity is "inf"."""
        tables = defaultdict(list)
        for path, cells in json.loads(self.run_driver(**request).stdout).items():
            table, column = path.removeprefix("summary/").split("/")
            tables[table] = tables[table] or [{} for _ in cells]
            for row, cell in zip(tables[table], cells, strict=True):
                row[column] = cell
        return tables

    def render_report(self, format="text", **request):
        return self.run_driver(format=format, **request).stdout

    def render_unwrapped_report(self, **request):
        """Returns the text report with each run of white space replaced by one space."""
        return " ".join(self.render_report(**request).split())


def select_rows(rows, **values):
    return [row for row in rows if all(row[name] == value for name, value in values.items())]


def get_only_row(rows, **values):
    (row,) = select_rows(rows, **values)
    return row


def compute_f1(predictions, labels):
    is_positive = np.asarray(predictions) > 0.5
    return 2 * (is_positive & labels).sum(-1) / np.maximum(is_positive.sum(-1) + labels.sum(), 1)


def run_reference_two_way_test(compute_differences, documents, variance_factor=1):
    """The two-way test by its definition. `compute_differences(mask)` returns each seed's difference on `mask`."""
    differences, names = compute_differences(np.ones(len(documents), bool)), np.unique(documents)
    seed_count, document_count = len(differences), len(names)
    seed_variance = differences.var(ddof=1) / seed_count if seed_count > 1 else 0
    leave_one_out = np.array([compute_differences(documents != name) for name in names])  # (document, seed)
    jackknife_variance = (document_count - 1) * leave_one_out.mean(1).var()
    interaction = ((document_count - 1) * leave_one_out.var(0).mean() - jackknife_variance) / max(seed_count - 1, 1)
    variance = max(seed_variance, interaction) + variance_factor * max(jackknife_variance - interaction, 0)
    base, unexplained = SMALL_SAMPLE_FACTORS.get(seed_count, (1, 0))
    degrees_of_freedom = variance**2 / (
        (base * seed_variance + unexplained * max(seed_variance - interaction, 0)) ** 2 / max(seed_count - 1, 1)
        + (variance_factor * jackknife_variance) ** 2 / (document_count - 1)
    )
    degrees_of_freedom = min(max(degrees_of_freedom, seed_count - 1), max(document_count - 2, 1))
    distribution = stats.t(degrees_of_freedom, differences.mean(), np.sqrt(variance))
    low, high = distribution.interval(0.95)
    p_value = 2 * min(distribution.cdf(0), distribution.sf(0))
    return {"difference": differences.mean(), "low": low, "high": high, "p": p_value}
