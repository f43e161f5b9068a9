"""PDTB 3.0 annotation as the tools of other corpora write it."""

import pytest
from support.corpora import read_input_error, read_pairs, write_file

ARGUMENTS = [("The ferry was late", "We missed the train"), ("The café opened", "Nobody came")]
TEXT = "Notes 🌊🌊🌊\n\n\n" + "".join(f"{first}.\n{second}.\n" for first, second in ARGUMENTS)


def write_corpus(directory, raw_text, measure_length=len, annotation_name="gold"):
    """Offsets are those that `measure_length` gives for prefixes of TEXT."""

    def format_span(text):
        return f"{measure_length(TEXT[: TEXT.index(text)])}..{measure_length(TEXT[: TEXT.index(text)] + text)}"

    rows = [{0: "Implicit", 8: "Temporal", 14: format_span(a), 20: format_span(b)} for a, b in ARGUMENTS]
    lines = ["|".join(row.get(i, "") for i in range(34)) for row in rows]
    write_file(directory / annotation_name / "01/talk.txt", "\n".join(lines))
    write_file(directory / "raw/01/talk.txt", raw_text)
    return directory


def read_arguments(directory):
    return [(pair["arg1"], pair["arg2"]) for pair in read_pairs(directory)]


@pytest.mark.parametrize("raw_text", [TEXT, TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT], ids=["LF", "CR LF", "BOM"])
@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-16-le", "utf-8"])
def test_offsets_are_aligned_for_each_unit(tmp_path, raw_text, encoding):
    corpus = write_corpus(tmp_path, raw_text, lambda text: len(text.encode(encoding)) // len("a".encode(encoding)))
    assert read_arguments(corpus) == ARGUMENTS


@pytest.mark.parametrize("raw_text", [TEXT, TEXT.replace("\n", "\r\n")], ids=["LF", "CR LF"])
def test_offsets_that_count_carriage_returns_are_aligned(tmp_path, raw_text):
    assert read_arguments(write_corpus(tmp_path, raw_text, lambda text: len(text) + text.count("\n"))) == ARGUMENTS


def test_offsets_of_another_text_are_rejected(tmp_path):
    assert "inside words" in read_input_error(write_corpus(tmp_path, "Incomprehensibilities" * 9))


def test_annotator_directory_is_read_without_its_xml_file(tmp_path):
    write_file(tmp_path / "ann/adjudication_groups.xml", "<groups/>")
    assert read_arguments(write_corpus(tmp_path, TEXT, annotation_name="ann")) == ARGUMENTS


def test_directory_of_ldc_files_is_rejected_with_its_format(tmp_path):
    write_file(tmp_path / "02/wsj_0201.pdtb", "____Arg1____")
    assert "convert it to .pipe" in read_input_error(tmp_path)
