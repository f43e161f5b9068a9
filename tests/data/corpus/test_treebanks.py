"""One invented document, written in each treebank format."""

import csv
import io
import json

import pytest
from support.corpora import read_column, read_input_error, read_pairs, read_summary, write_file
from support.harness import run_discosweep

RAW_TEXT = '.START \n\nThe café shut. Rent, we hear, was "steep". But nobody minded. It had a red door.'
# Type, senses, and the spans of each argument.
RELATIONS = [
    ("Implicit", ["Contingency.Cause.Reason", "Temporal"], ["The café shut"], ["Rent,", 'was "steep"']),
    ("Explicit", ["Comparison.Contrast"], ["The café shut"], ["nobody minded"]),
    ("EntRel", [], ["nobody minded"], ["It had a red door"]),
]
FIRST_PAIR = {
    "split": "train",
    "doc": "wsj_0207",
    "arg1": "The café shut",
    "arg2": 'Rent , was " steep "',
    "sense": "Contingency.Cause.Reason;Temporal",
}
RELS_12 = "doc unit1_toks unit2_toks unit1_txt unit2_txt s1_toks s2_toks unit1_sent unit2_sent dir orig_label label"
RELS_13 = RELS_12.replace("dir", "dir rel_type")
RELS_15 = RELS_13.replace("unit2_txt", "unit2_txt u1_raw u2_raw")


def format_line(field_count, values):
    return "|".join(str(values.get(i, "")) for i in range(field_count)) + "\r\n"


def write_pipe(directory, section=2):
    lines = [
        format_line(
            48,
            {
                0: relation_type,
                1: f"{section:02}",
                2: "07",
                9: "because",
                24: " ".join(first_spans),
                34: " ".join(second_spans),
                **dict(zip((11, 13), senses, strict=False)),
            },
        )
        for relation_type, senses, first_spans, second_spans in RELATIONS
    ]
    return write_file(directory / f"{section:02}" / f"wsj_{section:02}07.pipe", "".join(lines).encode("latin-1"))


def write_pdtb2_csv(directory):
    text = io.StringIO()
    senses = ["ConnHeadSemClass1", "ConnHeadSemClass2", "Conn2SemClass1", "Conn2SemClass2"]
    header = ["Relation", "Section", "FileNumber", "Conn1", "Arg1_RawText", "Arg2_RawText", *senses]
    rows = [
        [
            relation_type,
            2,
            "7.0",
            "because",
            "\n".join(first_spans),
            "\n".join(second_spans),
            *[*labels, "", "NA", "", ""][:4],
        ]
        for relation_type, labels, first_spans, second_spans in RELATIONS
    ]
    csv.writer(text).writerows([header, *rows])
    return write_file(directory / "pdtb2.csv", text.getvalue())


def write_gold(directory, encoding="utf-8", doc="wsj_0207"):
    def format_spans(spans):
        return ";".join(f"{RAW_TEXT.index(span)}..{RAW_TEXT.index(span) + len(span)}" for span in spans)

    lines = [
        format_line(
            34,
            {
                0: relation_type,
                7: "because",
                14: format_spans(first_spans),
                20: format_spans(second_spans),
                **dict(zip((8, 11), senses, strict=False)),
            },
        )
        for relation_type, senses, first_spans, second_spans in RELATIONS
    ]
    lines += [format_line(34, {0: "Implicit", 8: "Temporal", 14: "9..12", 20: "13..17", 27: "Rejected"})]
    lines += [format_line(34, {0: "Implicit", 8: "Temporal", 14: "9..12"})]
    write_file(directory / "data" / "raw" / "02" / doc, RAW_TEXT.encode(encoding))
    return write_file(directory / "data" / "gold" / "02" / doc, "".join(lines))


def write_gold_latin1(directory):
    return write_gold(directory, "latin-1")


def write_conll(directory):
    records = [
        {
            "Arg1": {"RawText": " ".join(first_spans), "TokenList": [[9, 12, 0, 0, 0]]},
            "Arg2": {"RawText": " ".join(second_spans)},
            "Connective": {"RawText": "because"},
            "DocID": "wsj_0207",
            "Sense": senses or [relation_type],
            "Type": f"{relation_type} ",
        }
        for relation_type, senses, first_spans, second_spans in RELATIONS
    ]
    return write_file(directory / "relations.json", "".join(json.dumps(record) + "\n" for record in records))


def write_rels(directory, layout=RELS_15, name="eng.pdtb.tiny.rels", label=None):
    lines = [layout.split()]
    for relation_type, senses, first_spans, second_spans in RELATIONS:
        texts = [
            " <*> ".join(spans).replace(",", " ,").replace('"steep"', '" steep "')
            for spans in (first_spans, second_spans)
        ]
        fields = {
            "doc": "wsj_0207",
            "unit1_txt": texts[0],
            "unit2_txt": texts[1],
            "unit1_sent": '" lone',
            "dir": "1>2",
            "rel_type": relation_type.lower(),
            "orig_label": label or ";".join(senses).lower(),
            "label": "causal",
        }
        lines.append([fields.get(column, "1") for column in layout.split()])
    return write_file(directory / name, "".join("\t".join(line) + "\n" for line in lines))


def write_rels_13(directory):
    return write_rels(directory, RELS_13)


@pytest.mark.parametrize(
    "write_corpus", [write_pipe, write_pdtb2_csv, write_gold, write_gold_latin1, write_conll, write_rels, write_rels_13]
)
@pytest.mark.sanitize
def test_every_format_yields_same_pairs_without_connective(tmp_path, write_corpus):
    path = write_corpus(tmp_path)
    assert read_pairs(path) == read_pairs(tmp_path) == [{"id": "1", **FIRST_PAIR}]
    assert read_column("sense", path, "--types", "EntRel,explicit") == ["Comparison.Contrast", "Expansion.EntRel"]
    assert "(Implicit relations; EntRel left out; WSJ sections split as ji)" in read_summary(path)
    assert "EntRel counted as Expansion" in read_summary(path, "--types", "all")


@pytest.mark.parametrize("write_corpus", [write_pipe, write_pdtb2_csv, write_conll, write_rels])
def test_format_is_detected_from_content(tmp_path, write_corpus):
    with write_corpus(tmp_path).open() as file:
        assert read_pairs("-", stdin=file) == [{"id": "1", **FIRST_PAIR}]


def test_conventions_omit_selected_type_that_does_not_occur(tmp_path):
    result = run_discosweep("corpus", write_pipe(tmp_path), "--types", "implicit,altlex", "--summary")
    assert "(Implicit relations;" in result.stdout
    assert "no relation of the type AltLex" in result.stderr


@pytest.mark.parametrize(
    ("flags", "train", "dev", "test"),
    [
        ((), range(2, 21), [0, 1], [21, 22]),
        (("--sections", "lin"), range(2, 22), [22], [23]),
        (("--sections", "pk"), range(2, 23), [0, 1], [23, 24]),
        (("--sections", "fold0"), range(2, 23), [0, 1], [23, 24]),
        (("--sections", "fold1"), range(4, 25), [2, 3], [0, 1]),
        (("--sections", "fold11"), [*range(20), 24], [22, 23], [20, 21]),
    ],
)
def test_sections_option_assigns_standard_splits(tmp_path, flags, train, dev, test):
    for section in range(25):
        write_pipe(tmp_path, section)
    splits = {int(pair["doc"][4:6]): pair["split"] for pair in read_pairs(tmp_path, *flags)}
    assert splits == dict.fromkeys(train, "train") | dict.fromkeys(dev, "dev") | dict.fromkeys(test, "test")
    assert ["split" in pair for pair in read_pairs(tmp_path, "--sections", "none")] == [False] * 25


def test_conll_directory_names_set_splits_without_sections_option(tmp_path):
    for name in ("en.dev", "en.train", "en.trial"):
        write_conll(tmp_path / name)
    assert read_column("split", tmp_path) == ["dev", "train"]
    assert read_column("split", tmp_path, "--sections", "ji") == ["train", "train"]


def test_directory_with_two_corpora_is_rejected(tmp_path):
    write_rels(tmp_path, name="eng.pdtb.one_dev.rels")
    assert read_column("split", tmp_path) == ["dev"]
    write_rels(tmp_path, name="eng.pdtb.two_dev.rels")
    assert "contain a dev split" in read_input_error(tmp_path)


def test_split_list_assigns_documents_to_splits(tmp_path):
    for doc in ("a", "b", "c"):
        write_gold(tmp_path, doc=doc)
    write_file(tmp_path / "splits.md", "# Splits\n\n## dev\n  * a\n## test2\n  * b\n## train\n  * c\n")
    (tmp_path / "data" / "loop").symlink_to(tmp_path)
    assert [(pair["doc"], pair["split"]) for pair in read_pairs(tmp_path / "data")] == [("a", "dev"), ("c", "train")]


def test_rels_without_type_column_requires_all_types(tmp_path):
    path = write_rels(tmp_path, RELS_12)
    assert "implicit and explicit relations cannot be distinguished" in read_input_error(path)
    assert len(read_pairs(path, "--types", "all")) == 2
    path = write_rels(tmp_path, RELS_12, label="joint-list")
    assert "another framework" in read_input_error(path)
    assert (
        read_column("sense", path, "--types", "all", "--sense-column", "label", "--classes", "causal") == ["causal"] * 3
    )


def test_masked_rows_are_counted_with_any_field_count(tmp_path):
    masked = "\t".join(["d", "1", "2", "__ <*> _", "___", *"_" * 6, "1>2", "implicit", "temporal", "temporal"])
    path = write_file(tmp_path / "masked.rels", RELS_13.replace(" ", "\t") + f"\n{masked}\n")
    assert "masked with underscores" in read_input_error(path)
    write_rels_13(tmp_path)
    assert "1 because the text is masked" in read_summary(tmp_path)


@pytest.mark.parametrize(
    ("write_corpus", "old", "new", "message"),
    [
        (write_pipe, b"nobody minded", b"nobody | minded", ":2: the line has 49 fields, not 48"),
        (write_pipe, b"Explicit", b"Explict", ':2: "Explict" is not a relation type'),
        (write_pdtb2_csv, b"7.0", b"seven", ':2: section "2", file "seven"'),
        (write_gold, b"9..22", b"9..2200", ":1: the span 9..2200 exceeds"),
        (write_gold, b"9..22", b"22..9", ':1: "22..9" is not a list of spans'),
        (write_conll, b"RawText", b"Other", ":1: the record has no text in Arg1.RawText"),
        (write_conll, b'"Implicit "', b'""', ":1: the relation has no Type"),
        (write_rels, b"1>2\timplicit", b"implicit", ":2: the row has 14 fields but the header has 15"),
    ],
)
@pytest.mark.sanitize
def test_malformed_record_is_rejected_with_line_number(tmp_path, write_corpus, old, new, message):
    path = write_corpus(tmp_path)
    assert message in read_input_error(write_file(path, path.read_bytes().replace(old, new)))


def test_unsupported_input_is_rejected_with_explanation(tmp_path):
    assert "contains no corpus" in read_input_error(tmp_path)
    assert "raw/NN/DOC" in read_input_error(write_gold(tmp_path).rename(tmp_path / "alone"))
    assert "convert it to .pipe" in read_input_error(
        write_file(tmp_path / "a.pdtb", "_" * 56 + "\n____Implicit____\n____Arg1____\n")
    )


def test_pair_table_is_read_from_json_records(tmp_path):
    records = [{"arg1": "a", "arg2": "b", "sense": 1, "split": "dev", "doc": None, "frames1": ["Motion", "Time"]}]
    (pair,) = read_pairs(write_file(tmp_path / "pairs.json", json.dumps(records, indent=1)), "--classes", "0,1")
    assert (pair["sense"], pair["split"], pair["frames1"]) == ("1", "dev", "Motion Time")
