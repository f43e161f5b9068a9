"""The options that select classes and columns from the data."""

import pytest
from support.corpora import read_column, read_input_error, read_pairs, read_summary, write_file
from support.harness import run_discosweep


def write_table(path, rows, columns=("split", "sense")):
    lines = ["\t".join(("arg1", "arg2", *columns))]
    lines += ["\t".join((f"a {i}", f"b {i}", *row)) for i, row in enumerate(rows)]
    return write_file(path / "pairs.tsv", "\n".join(lines) + "\n")


def test_automatic_classes_are_the_labels_of_the_training_split(tmp_path):
    rows = [("train", "joint"), ("train", "expansion.conjunction"), ("dev", "Joint"), ("test", "unseen")]
    path = write_table(tmp_path, [*rows, ("test", "unseen;joint.list")])
    assert read_column("sense", path, "--classes", "auto") == ["joint", "Expansion.Conjunction", "joint", "joint.list"]
    result = run_discosweep("corpus", path, "--classes", "auto", "--summary")
    assert "unseen (0)" in result.stderr and "1 because the class has no training pair" in result.stdout


def test_corpus_without_a_training_split_keeps_every_class(tmp_path):
    path = write_table(tmp_path, [("test", "Temporal.Synchronous"), ("test", "Contingency.Cause")])
    assert len(read_pairs(path, "--sense-level", "2")) == 2


def test_second_level_drops_rare_classes_from_every_split(tmp_path):
    rows = [("train", "Contingency.Cause.Reason")] * 10 + [("train", "Contingency.Cause+Belief")] * 9
    rows += [("train", "Expansion"), *[("test", "Contingency.Cause+Belief")] * 5]
    path = write_table(tmp_path, [*rows, ("test", "Contingency.Cause+Belief;Contingency.Cause")])
    assert read_column("sense", path, "--sense-level", "2") == ["Contingency.Cause.Reason"] * 10 + ["Contingency.Cause"]
    assert "Contingency.Cause+Belief (9)" in run_discosweep("corpus", path, "--sense-level", "2").stderr
    summary = read_summary(path, "--sense-level", "2", "--min-class-count", "9")
    assert "Contingency.Cause+Belief" in summary and "1 because the sense has no second level" in summary


def test_only_declared_extra_columns_are_kept(tmp_path):
    path = write_table(tmp_path, [("Temporal", "news", "", "then")], ("sense", "Genre", "year", "connective"))
    (pair,) = read_pairs(path, "--extra-columns", "year,genre")
    assert pair == {"id": "1", "arg1": "a 0", "arg2": "b 0", "sense": "Temporal", "year": "", "genre": "news"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--extra-columns", "year"], 'pairs.tsv:1: no column "year"'),
        (["--extra-columns", "gold_label"], "contains the labels"),
        (["--extra-columns", "label"], "standard column"),
        (["--sense-level", "3"], "use 1 or 2"),
        (["--sense-level", "2"], "no sense has a second level"),
        (["--min-class-count", "0"], "positive integer"),
        (["--min-class-count", "2"], "no class has 2 training pairs"),
    ],
)
def test_invalid_option_is_rejected(tmp_path, flags, message):
    assert message in read_input_error(write_table(tmp_path, [("Temporal",)], ("gold_label",)), *flags)
