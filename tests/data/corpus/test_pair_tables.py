"""The pair table, and the rules for senses, splits and tokenisation that all formats share."""

import csv
import random

import pytest
from support.corpora import parse_table, read_column, read_input_error, read_pairs, read_summary, write_file
from support.harness import run_discosweep

HEADER = "split,doc,arg1,arg2,sense\n"


@pytest.fixture
def write_table(tmp_path):
    """Returns a function that writes its argument to pairs.csv and returns the path."""
    return lambda text: write_file(tmp_path / "pairs.csv", text)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", "\t,;")
def test_text_round_trips_through_csv_writer_and_corpus_output(tmp_path, separator, quoting):
    generator = random.Random(7)
    words = ['"', '""', ",", ";", "\t", "\n", "|", "\\", "NA", "é", "tide", "'"]
    for index in range(12):
        texts = [
            " ".join(
                [
                    *generator.choices(words, k=generator.randrange(4)),
                    "x",
                    *generator.choices(words, k=generator.randrange(2)),
                ]
            )
            for _ in range(6)
        ]
        path = tmp_path / f"{index}.csv"
        with path.open("w", newline="") as file:
            rows = [("Temporal", *texts[i : i + 2]) for i in (0, 2, 4)]
            csv.writer(file, delimiter=separator, quoting=quoting).writerows([("sense", "arg1", "arg2"), *rows])
        output = run_discosweep("corpus", path, "--tokenise", "never").stdout
        assert [pair[side] for pair in parse_table(output) for side in ("arg1", "arg2")] == [
            " ".join(text.split()) for text in texts
        ]
        assert run_discosweep("corpus", "-", "--tokenise", "never", input=output).stdout == output


def test_senses_are_converted_to_canonical_spelling(write_table):
    labels = ["contingency.CAUSE.reason ", "Temporal; temporal;Expansion", "\"['Comparison.Contrast', 'Temporal']\""]
    path = write_table(HEADER + "".join(f"train,d,a,b,{label}\n" for label in labels))
    assert read_column("sense", path) == [
        "Contingency.Cause.Reason",
        "Temporal;Expansion",
        "Comparison.Contrast;Temporal",
    ]


@pytest.mark.sanitize
def test_misspelt_sense_is_reported_and_not_used_as_class(write_table):
    path = write_table(HEADER + "train,d,a,b,Temporel\ntrain,d,c,d,Temporel;Expansion\ntest,e,e,f,Contingency.Cuase\n")
    result = run_discosweep("corpus", path)
    assert [(pair["id"], pair["sense"]) for pair in parse_table(result.stdout)] == [
        ("2", "Expansion"),
        ("3", "Contingency.Cuase"),
    ]
    assert (
        'pairs.csv:2: "Temporel" (2 times) is not a class, so that sense is ignored; the nearest is Temporal'
        in result.stderr
    )
    assert 'pairs.csv:4: "Cuase" is not a PDTB sense' in result.stderr
    assert "skipped 1 because the sense is unknown" in result.stderr


def test_custom_label_set_requires_classes_option(write_table):
    path = write_table("arg1,arg2,label\na,b,agree\nc,d,Disagree\ne,f,agre\n")
    assert "option sense_column" in read_input_error(path, "--sense-column", "stance")
    assert "set the option classes to agree,Disagree,agre" in read_input_error(path, "--sense-column", "label")
    assert read_column("sense", path, "--sense-column", "label", "--classes", "agree, disagree") == [
        "agree",
        "disagree",
    ]


def test_types_option_filters_table_with_type_column(write_table):
    path = write_table(
        "arg1,arg2,sense,type\na,b,Temporal,explicit\nc,d,Temporal,implicit\ne,f,EntRel,\ng,h,Temporal,chat\n"
    )
    assert read_column("arg1", path) == ["c", "g"]
    assert read_column("sense", path, "--types", "implicit,entrel") == ["Temporal", "Expansion.EntRel", "Temporal"]
    assert read_column("sense", path, "--classes", "Temporal,EntRel") == ["Temporal", "EntRel", "Temporal"]


def test_text_is_tokenised_only_if_raw(write_table):
    assert read_column("arg1", write_table(HEADER + "train,d,It's late.,Go!,Temporal\n")) == ["It 's late ."]
    path = write_table(HEADER + "train,d,5% of #tags,It 's late . Go ! Now ?,Temporal\n")
    assert read_column("arg1", path) == ["5% of #tags"]
    assert read_column("arg1", path, "--tokenise", "always") == ["5 % of # tags"]


def test_tokeniser_terminates_on_long_clitic_sequence(write_table):
    word = "n't" * 60_000
    assert run_discosweep("corpus", write_table(HEADER + f"train,d,{word},b,Temporal\n")).stdout.count("n't") == 60_000


def test_japanese_text_is_unchanged_and_extra_columns_are_dropped(write_table):
    path = write_table("arg1,arg2,sense,connective\n雨だ。(笑),傘が要る!,Contingency,だから\n")
    assert read_pairs(path) == [{"id": "1", "arg1": "雨だ。(笑)", "arg2": "傘が要る!", "sense": "Contingency"}]


def test_na_is_empty_except_in_arguments(write_table):
    (pair,) = read_pairs(write_table("arg1,arg2,sense,frames1,frames2\nNA,b,Temporal,NA,Motion\n"))
    assert (pair["arg1"], pair["frames1"], pair["frames2"]) == ("NA", "", "Motion")


def test_sense_column_is_optional_for_unlabelled_pairs(write_table):
    assert read_column("arg2", write_table("arg1,arg2\na,b\n"), "--unlabelled") == ["b"]


def test_splits_come_from_file_names_in_directory(tmp_path):
    for name in ("train", "validation", "test"):
        write_file(tmp_path / f"{name}.csv", f"arg1,arg2,sense\n{name},b,Temporal\n")
    write_file(tmp_path / "old" / "backup.rels", "")
    assert {pair["arg1"]: pair["split"] for pair in read_pairs(tmp_path)} == {
        "train": "train",
        "validation": "dev",
        "test": "test",
    }


@pytest.mark.sanitize
def test_summary_reports_counts_and_overlap(write_table):
    path = write_table(
        HEADER
        + "train,d1,a,b,Temporal;Expansion\ntrain,d2,c,d,Expansion\n"
        + "TEST,d2,a,b,Temporal\ntest,d3,,b,Temporal\ntest,d3,__ _,___,Temporal\n"
    )
    assert read_summary(path).replace(str(path), "F").splitlines() == [
        "Corpus: F, 3 pairs.",
        "                 train     test",
        "  Comparison         0        0",
        "  Contingency        0        0",
        "  Expansion          2        0",
        "  Temporal           1        1",
        "  pairs              2        1",
        "  documents          2        1",
        "Skipped: 1 because an argument is empty (F:5); 1 because the text is masked.",
        "Pairs in both train and test: 1, the first at F:2 and F:4.",
        "Documents in both train and test: 1, the first being d2.",
    ]


@pytest.mark.sanitize
def test_summary_reports_vector_coverage(write_table, tmp_path):
    vectors = write_file(tmp_path / "glove.txt", "tide 1 2\nebb 3 4\n")
    summary = read_summary(write_table(HEADER + "train,d,Tide tide,ebb flow,Temporal\n"), "--vectors", vectors)
    assert "covers 75.0% of 4 tokens" in summary


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "trian,d,a,b,Temporal\n", ':2: invalid split "trian"'),
        (HEADER + "train,d,a,b,Temporal\n,d,c,d,Temporal\n", ":3: this pair has no split but others do"),
        ("id,arg1,arg2,sense\nx,a,b,Temporal\nx,c,d,Temporal\n", ':3: duplicate id "x", first used at'),
        ("arg1,arg2,sense,frames1\na,b,Temporal,Motion\n", ":1: only one of the columns frames1 and frames2"),
        (HEADER, "there are no pairs"),
        ("," * 300_000 + HEADER, "within the limit of 256 KiB"),
        (HEADER + f"train,d,{'a ' * 10_001},b,Temporal\n", ":2: argument 1 exceeds the limit of 10000 tokens"),
        (HEADER + f"train,d,a,{'b!' * 5_001},Temporal\n", ":2: argument 2 exceeds the limit of 10000 tokens"),
        (HEADER + f"train,d,{'a' * 200_001},b,Temporal\n", "limit of 200000 bytes"),
        (f"arg1,arg2,sense,frames1,frames2\na,b,Temporal,{'F ' * 2_001},\n", "limit of 2000 frames"),
    ],
    ids=lambda value: value[-30:],
)
def test_invalid_table_is_rejected(write_table, text, message):
    assert message in read_input_error(write_table(text))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--types", "implict"), 'did you mean "Implicit"'),
        (("--sections", "linn"), 'did you mean "lin"'),
        (("--sections", "lin"), "sections applies to documents named like wsj_0201"),
        (("--classes", "a,A"), "twice"),
        (("--vectors", "v.bin"), "--summary"),
    ],
)
def test_invalid_option_is_rejected(write_table, flags, message):
    assert message in read_input_error(write_table(HEADER + "train,d,a,b,Temporal\n"), *flags)
