"""The columns of senses, types and documents under their usual names, and senses without their class."""

import json

import pytest
from support.corpora import read_column, read_input_error, read_pairs, write_file
from support.harness import run_discosweep

BOTH_SENSES = "Temporal.Asynchronous;Expansion.Conjunction"


@pytest.fixture
def write_table(tmp_path):
    """Returns a function that writes a pair table with the given columns, and the arguments, and returns its path."""

    def write_rows(header, *rows, name="pairs.csv"):
        lines = [f"arg1,arg2,{header}", *(f"a{i},{name},{row}" for i, row in enumerate(rows))]
        return write_file(tmp_path / name, "\n".join(lines))

    return write_rows


@pytest.mark.parametrize(
    "header", ["sense,sense2", "Sense 1,Sense 2", "label1,label2", "sense,second_sense", "SClass1A,SClass1B"]
)
def test_second_sense_column_is_read(write_table, header):
    path = write_table(header, BOTH_SENSES.replace(";", ","), "Comparison,NA", "Comparison,")
    assert read_column("sense", path) == [BOTH_SENSES, "Comparison", "Comparison"]


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("label1", "Temporal;Expansion"),
        ("label1,none", "Temporal"),
        ("label2", "Expansion"),
        ("mine,label2", "Comparison;Expansion"),
    ],
)
def test_sense_column_option_selects_columns(write_table, option, expected):
    path = write_table("label1,label2,mine", "Temporal,Expansion,Comparison")
    assert read_column("sense", path, "--sense-column", option) == [expected]


@pytest.mark.parametrize(
    ("name", "flags"), [("Relation", []), ("relation_type", []), ("category", []), ("kind", ["--type-column", "kind"])]
)
def test_type_column_excludes_explicit_pairs(write_table, name, flags):
    path = write_table(f"{name},sense", "Implicit,Temporal", "Explicit,Comparison")
    assert read_column("sense", path, *flags) == ["Temporal"]
    assert read_column("sense", path, "--type-column", "none") == ["Temporal", "Comparison"]


def test_misspelt_type_is_rejected(write_table):
    path = write_table("type,sense", "Explict,Temporal", "Implicit,Comparison")
    assert 'pairs.csv:2: "Explict" is not a relation type' in read_input_error(path)


def test_document_column_is_recognised_in_each_split_file(tmp_path, write_table):
    write_table("doc,sense", "a,Temporal", name="train.csv")
    write_table("DocID,sense", "b,Temporal", name="dev.csv")
    write_table("section,file_number,label", "21,3,Temporal", name="test.csv")
    assert {pair["split"]: pair["doc"] for pair in read_pairs(tmp_path)} == {"train": "a", "dev": "b", "test": "21_3"}


def test_split_file_without_documents_is_reported(tmp_path, write_table):
    write_table("doc,class,relation", "a,Temporal,Implicit", "a,Temporal,Explicit", name="train.csv")
    write_table("sense", "Temporal", name="test.csv")
    assert "test.csv:2: this pair has no document but others do (1 of 2" in run_discosweep("corpus", tmp_path).stderr


@pytest.mark.parametrize(("split", "fold_count", "status"), [("train", 0, 0), ("test", 0, 2), ("train", 2, 2)])
def test_tested_pair_without_a_document_is_rejected(tmp_path, write_table, split, fold_count, status):
    splits, senses = ["train", "dev", "test"] * 4, ["Temporal", "Expansion"]
    rows = [f"d{index},{name},{sense}" for index, name in enumerate(splits) for sense in senses]
    write_table("doc,split,sense", f",{split},Temporal", *rows)
    sweep = {"relation": "Temporal", "model": "word", "vectors": "none", "folds": fold_count}
    path = write_file(tmp_path / "s.yaml", json.dumps({"data": {"pairs": "pairs.csv"}, "sweep": sweep}))
    stderr = run_discosweep("run", path, "--dry-run", status=status, cwd=tmp_path).stderr
    assert ("pairs.csv:2: this pair is tested and has no document" in stderr) == bool(status)


def test_unused_columns_are_listed_once_and_can_be_selected(write_table):
    path = write_table("novel,type,sense", "Emma,fiction,Temporal")
    assert run_discosweep("corpus", path).stderr.count("unused columns: novel, type (") == 1
    assert read_column("doc", path, "--doc-column", "novel") == ["Emma"]
    assert 'no column "book"' in read_input_error(path, "--doc-column", "book")
    assert "types has no effect" in run_discosweep("corpus", path, "--types", "implicit").stderr


def test_json_members_have_the_same_names_as_columns(tmp_path):
    record = {"arg1": "a", "arg2": "b", "doc_id": 7.0, "label1": "Temporal", "label2": "Expansion", "score": 0.5}
    records = [record | {"category": "Implicit"}, record | {"category": "Explicit"}]
    pairs = read_pairs(write_file(tmp_path / "p.jsonl", "\n".join(map(json.dumps, records))))
    assert [(pair["doc"], pair["sense"]) for pair in pairs] == [("7", "Temporal;Expansion")]


def test_subtype_stands_for_its_complete_sense(write_table):
    assert read_column("sense", write_table("sense", "result", "arg2-as-detail", "Asynchronous.precedence")) == [
        "Contingency.Cause.Result",
        "Expansion.Level-of-detail.Arg2-as-detail",
        "Temporal.Asynchronous.Precedence",
    ]


def test_rst_labels_are_not_read_as_pdtb_subtypes(write_table):
    assert "classes to contrast,elaboration" in read_input_error(write_table("sense", "contrast", "elaboration"))


def test_class_names_have_normalised_whitespace(write_table):
    path = write_table("sense", "no  relation")
    assert read_column("sense", path, "--classes", "no \u00a0relation") == ["no relation"]


def test_rels_file_without_types_requires_all_types(tmp_path):
    path = write_file(tmp_path / "a.rels", "doc\tunit1_txt\tunit2_txt\trel_type\torig_label\nd\ta\tb\tnone\tlist\n")
    assert "types" in read_input_error(path, "--classes", "list")
    assert read_column("sense", path, "--types", "all", "--classes", "list") == ["list"]
