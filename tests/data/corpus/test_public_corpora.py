"""The published corpora and samples have their known counts."""

import tarfile
from collections import Counter

import pytest
from support.corpora import read_input_error, read_pairs, read_summary
from support.harness import SHARED, requires_shared_data, run_discosweep

pytestmark = requires_shared_data
ENGLISH = SHARED / "data" / "english"
HARD_CASES, SAMPLES = ENGLISH / "hard-cases", ENGLISH / "format-samples"


@pytest.fixture(scope="module")
def gdtb(tmp_path_factory):
    directory = tmp_path_factory.mktemp("gdtb")
    with tarfile.open(ENGLISH / "gdtb.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return directory / "gdtb"


def count_classes(pairs):
    return [
        sum(name in pair["sense"] for pair in pairs) for name in ("Comparison", "Contingency", "Expansion", "Temporal")
    ]


def count_pairs(path):
    return Counter(tuple(pair[name] for name in ("split", "doc", "sense", "arg1", "arg2")) for pair in read_pairs(path))


@pytest.mark.parametrize("corpus_path", ["disrpt", "pdtb", ENGLISH / "gdtb.tsv"])
def test_gdtb_has_known_counts_in_each_format(gdtb, corpus_path):
    pairs = read_pairs(gdtb / corpus_path)
    expected = {
        "train": ([139, 898, 1690, 620], 177, 118_617),
        "dev": ([33, 172, 271, 80], 30, 19_401),
        "test": ([22, 155, 308, 86], 30, 20_161),
    }
    for split, counts in expected.items():
        split_pairs = [pair for pair in pairs if pair["split"] == split]
        token_count = sum(len(f"{pair['arg1']} {pair['arg2']}".split(" ")) for pair in split_pairs)
        assert (count_classes(split_pairs), len({pair["doc"] for pair in split_pairs}), token_count) == counts


def test_gdtb_formats_differ_only_in_argument_order_of_78_pairs(gdtb):
    rels, gold = count_pairs(gdtb), count_pairs(gdtb / "pdtb")
    assert rels == count_pairs(ENGLISH / "gdtb.tsv")
    assert (gold - rels).total() == 78
    assert Counter({(*key[:3], key[4], key[3]): count for key, count in (gold - rels).items()}) == rels - gold
    assert "323 because the text is masked" in read_summary(gdtb)
    assert "5 because there is no sense" in read_summary(gdtb / "pdtb")


@pytest.mark.parametrize("name", ["wsj_0299.pipe", "pdtb2.csv", "relations.json", "pdtb3"])
def test_invented_sample_has_known_pairs(name):
    pairs = read_pairs(SAMPLES / "invented" / name)
    assert (len(pairs), count_classes(pairs)) == (2, [0, 1, 1, 1])
    assert pairs[0]["arg2"] == 'Orders had fallen to " almost nothing " by then'


def test_disrpt_samples_are_read_or_rejected_with_cause():
    assert count_classes(read_pairs(SAMPLES / "disrpt2025-eng.pdtb.gum.rels")) == [3, 3, 13, 4]
    assert "all 89 pairs is masked" in read_input_error(SAMPLES / "disrpt2021-eng.pdtb.pdtb-masked.rels")
    assert "all 19 pairs is masked" in read_input_error(SAMPLES / "disrpt2025-eng.pdtb.pdtb-masked.rels")
    assert "not a PDTB sense" in read_input_error(SAMPLES / "disrpt2023-eng.rst.gum.rels")


@pytest.mark.parametrize("name", ["pandas.tsv", "r-write-table.tsv", "excel-semicolon.csv", "typed.csv"])
def test_table_has_same_pairs_in_every_dialect(name):
    clean = read_pairs(HARD_CASES / "clean.tsv")
    assert Counter(pair["split"] for pair in clean) == {"train": 3, "dev": 1, "test": 2}
    assert read_pairs(HARD_CASES / name) == clean


def test_irregular_samples_are_read_or_rejected_with_cause():
    assert "UTF-16; save it as UTF-8" in read_input_error(HARD_CASES / "excel-unicode.txt")
    assert "short-row.tsv:5:" in read_input_error(HARD_CASES / "short-row.tsv")
    result = run_discosweep("corpus", HARD_CASES / "misspelt-sense.tsv", "--summary")
    assert ", 5 pairs" in result.stdout and ":6:" in result.stderr and "the nearest is Comparison" in result.stderr
    overlap = read_summary(HARD_CASES / "overlap.tsv")
    assert ", 7 pairs" in overlap and "Pairs in both train and test: 1" in overlap
    assert [pair["sense"] for pair in read_pairs(HARD_CASES / "senses.json")] == [
        "Expansion.Conjunction",
        "Contingency.Cause.Reason",
    ]
    assert "3 pairs (Implicit, EntRel relations; EntRel counted as Expansion" in read_summary(
        HARD_CASES / "senses.json", "--types", "implicit,entrel"
    )
