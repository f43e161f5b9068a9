"""Joins the stored probabilities to the examples, in one DataFrame with a row for each job and pair."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd

from .results import BadInput, Results

JOB_COLUMNS = ("corpus", "relation", "model", "seed", "fold")
TARGET_SPLIT_PREFIX = "test_"  # followed by the name of a corpus under test_on


class LabelledExamples(NamedTuple):
    """The pairs of one corpus, with their gold classes for one relation."""

    table: pd.DataFrame
    class_names: list[str]
    is_gold: np.ndarray  # (pairs, classes)
    first_classes: np.ndarray  # (pairs): the class of the first sense that has one, or -1
    indices_by_split: dict[str, np.ndarray]


def _find_classes(senses: str, class_names: list[str]) -> list[int]:
    """Returns the index of each class that is one of `senses` or a supertype of it, in the order of `senses`."""
    return [
        class_index
        for sense in senses.lower().split(";")
        for class_index, name in enumerate(class_names)
        if f"{sense}.".startswith(f"{name.lower()}.")
    ]


def _read_class_names(results: Results, corpus: str, relation: str) -> list[str]:
    if relation != "all":
        return [f"not {relation}", relation]
    if corpus:
        return str(results.table("corpora").set_index("name")["classes"][corpus]).split(";")
    return str(results.file.attrs["classes"]).split(";")


def _read_examples(results: Results, corpus: str, test_corpus: str, relation: str) -> LabelledExamples:
    table = results.table(f"examples/{test_corpus}/all").drop(columns="text_hash", errors="ignore")
    class_names = _read_class_names(results, corpus, relation)
    sense_indices, distinct_senses = pd.factorize(table["sense"])
    is_gold = np.zeros((len(distinct_senses), len(class_names)), bool)
    first_classes = np.full(len(distinct_senses), -1)
    for i, senses in enumerate(distinct_senses):
        classes = (
            _find_classes(senses, class_names) if relation == "all" else [int(bool(_find_classes(senses, [relation])))]
        )
        is_gold[i, classes] = True
        first_classes[i] = classes[0] if classes else -1
    indices_by_split = table.groupby("split").indices
    first_classes = first_classes[sense_indices]
    if corpus != test_corpus and (overlap_path := f"examples/{corpus}/overlap_{test_corpus}") in results.file:
        first_classes[table["id"].isin(results.table(overlap_path)["id"])] = -1
    return LabelledExamples(
        table.drop(columns="split"), class_names, is_gold[sense_indices], first_classes, indices_by_split
    )


def _find_example_indices(run: h5py.Group, split: str, examples: LabelledExamples) -> np.ndarray:
    """Returns the index in `examples` of each row of the predictions on `split`."""
    if split.startswith(TARGET_SPLIT_PREFIX):
        return examples.indices_by_split.get("test", np.arange(len(examples.table)))
    return np.asarray(run[f"rows/{split}"][:] if "rows" in run else examples.indices_by_split.get(split, []), int)


def _classify_pairs(
    examples: LabelledExamples, example_indices: np.ndarray, probabilities: np.ndarray, thresholds: np.ndarray
) -> dict[str, Any]:
    """Returns the columns that depend on the predictions. Each array has one row for each pair."""
    if probabilities.ndim == 1:
        predicted_classes = (probabilities > thresholds).astype(np.int8)
        probability_columns = {"probability": probabilities}
    else:
        predicted_classes = probabilities.argmax(axis=1)
        probability_columns = {"probability": probabilities.max(axis=1)}
        probability_columns |= {
            f"probability_{name}": probabilities[:, k] for k, name in enumerate(examples.class_names)
        }
    is_correct = examples.is_gold[example_indices, predicted_classes]
    gold_classes = np.where(is_correct, predicted_classes, examples.first_classes[example_indices])
    return {
        "gold": pd.Categorical.from_codes(gold_classes, examples.class_names),
        "predicted": pd.Categorical.from_codes(predicted_classes, examples.class_names),
        "correct": is_correct,
        **probability_columns,
    }


def _convert_text_to_categories(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("str"), "category"))


def _read_split(results: Results, jobs: pd.DataFrame, split: str, examples: LabelledExamples) -> Iterator[pd.DataFrame]:
    """Yields the scored rows of `jobs` on `split`, unless none has that split. `jobs` share a corpus and a relation."""
    class_shape = (len(examples.class_names),) if jobs["relation"].iloc[0] == "all" else ()
    job_indices, example_indices, probabilities = [], [], []
    for job_index, job_id in enumerate(jobs["job"]):
        run = results.file[f"runs/{job_id}"]
        if (dataset := run.get(f"predictions/{split}")) is None or not dataset.size:
            continue
        indices = _find_example_indices(run, split, examples)
        if dataset.shape != (expected_shape := (len(indices), *class_shape)):
            raise BadInput(
                f"{results.path}: {dataset.name} has the shape {dataset.shape}, expected {expected_shape}; "
                "restore the file from a copy"
            )
        is_scored = examples.first_classes[indices] >= 0
        job_indices.append(np.full(is_scored.sum(), job_index))
        example_indices.append(indices[is_scored])
        probabilities.append(dataset[:][is_scored])
    if not probabilities:
        return
    job_rows = _convert_text_to_categories(jobs.assign(split=split)).take(np.concatenate(job_indices))
    example_rows = _convert_text_to_categories(examples.table).take(all_indices := np.concatenate(example_indices))
    columns = _classify_pairs(
        examples, all_indices, np.concatenate(probabilities), job_rows.pop("threshold").to_numpy()
    )
    yield pd.concat([job_rows.reset_index(drop=True), example_rows.reset_index(drop=True)], axis=1).assign(**columns)


def _read_planned_jobs(results: Results) -> pd.DataFrame:
    """Returns the columns job, JOB_COLUMNS, system, threshold and test_on, of the latest sweep's finished jobs."""
    jobs, chosen = results.table("jobs"), results.table("chosen")
    jobs = jobs.reindex(columns=["id", *JOB_COLUMNS, "system", "threshold", "test_on", "planned"], fill_value="")
    if not chosen.empty:
        jobs["system"] = jobs["id"].map(chosen.drop_duplicates("id").set_index("id")["system"])
    return jobs[jobs.pop("planned") == 1].rename(columns={"id": "job"})


def _concatenate(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Like pd.concat, which would convert columns with different categories to text."""
    for column in {column for table in tables for column in table.select_dtypes("category")}:
        owners = [table for table in tables if column in table]
        categories = pd.unique(np.concatenate([table[column].cat.categories for table in owners]))
        for table in owners:
            table[column] = table[column].cat.set_categories(pd.Index(categories, dtype="str"))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def read_predictions(results: Results) -> pd.DataFrame:
    """Returns a row for each finished job of the latest sweep and each pair that it is scored on."""
    tables: list[pd.DataFrame] = []
    for (corpus, relation), jobs in _read_planned_jobs(results).groupby(["corpus", "relation"], sort=False):
        targets = dict.fromkeys(target for names in jobs.pop("test_on").unique() for target in names.split())
        examples = _read_examples(results, corpus, corpus, relation)
        for split in "dev", "test":
            tables += _read_split(results, jobs, split, examples)
        for target in targets:
            examples = _read_examples(results, corpus, target, relation)
            tables += _read_split(results, jobs, TARGET_SPLIT_PREFIX + target, examples)
    return _concatenate(tables)
