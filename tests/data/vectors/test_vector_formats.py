"""Word vectors in each format, and files that must be rejected."""

import gzip
import random
import struct
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import BUILD, SHARED, requires_shared_data

ENGLISH = SHARED / "data/english"
ENTRIES = [("tide", [0.5, -0.25, 1.0]), ("Ebb", [2.0, 0.0, -8.0]), ("café", [0.125, 3.0, 2**-10])]


def encode_binary(entries, end=b""):
    header = f"{len(entries)} {len(entries[0][1])}\n".encode()
    return header + b"".join(word.encode() + b" " + struct.pack(f"<{len(row)}f", *row) + end for word, row in entries)


def encode_glove(entries, end="\n", separator=" "):
    return "".join(separator.join([word, *map(repr, row)]) + end for word, row in entries).encode()


def encode_text(entries, end="\n"):
    return f"{len(entries)} {len(entries[0][1])}{end}".encode() + encode_glove(entries, end)


FORMATS = {
    "binary": encode_binary,
    "binary with newlines": lambda entries: encode_binary(entries, b"\n"),
    "text": encode_text,
    "fastText": lambda entries: encode_text(entries, " \n"),
    "Windows": lambda entries: b"\xef\xbb\xbf" + encode_text(entries, "\r\n"),
    "old Mac": lambda entries: encode_text(entries, "\r"),
    "GloVe": encode_glove,
    "tabs and empty lines": lambda entries: encode_glove(entries, "\n\n", "\t"),
}


def run_driver(*arguments, status=0):
    result = subprocess.run([BUILD / "tests/data/vectors/vectors_driver", *arguments], capture_output=True)
    assert result.returncode == status, result.stderr
    return (result.stderr if status else result.stdout).decode()


def round_to_float32(number):
    return struct.unpack("f", struct.pack("f", float(number)))[0]


def read_entries(path):
    rows = [line.split("\t") for line in run_driver("scan", path).split("\n")[:-1]]
    return [(word, [round_to_float32(number) for number in row]) for word, *row in rows]


@pytest.fixture(scope="module")
def write_input(tmp_path_factory):
    """Returns a function that writes a file and returns its path. Hypothesis does not allow function scope."""
    directory = tmp_path_factory.mktemp("vectors")

    def write_content(content, name="vectors"):
        (directory / name).unlink(missing_ok=True)
        (directory / name).write_bytes(content)
        return directory / name

    return write_content


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.sanitize
def test_every_format_yields_same_vectors(write_input, name, compress):
    assert read_entries(write_input(compress(FORMATS[name](ENTRIES)))) == ENTRIES


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.data(), st.sampled_from(sorted(FORMATS)), st.integers(2, 6))
def test_arbitrary_vectors_round_trip_exactly(write_input, data, name, dim):
    word = st.text("ab7.-é\u00a0語", min_size=1, max_size=5)
    row = st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=dim, max_size=dim)
    entries = data.draw(st.lists(st.tuples(word, row), min_size=1, max_size=5))
    assert read_entries(write_input(FORMATS[name](entries))) == entries


@pytest.mark.parametrize("encode", [encode_binary, encode_text])
def test_entries_are_read_across_buffer_boundaries(write_input, encode):
    entries = [(f"w{i}", [float(i + j) for j in range(50)]) for i in range(4000)]
    assert read_entries(write_input(encode(entries))) == entries


@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize("phrase", ["New York", "a b", "the big top", "São Paulo", "Route 66", "tide ", " "])
def test_binary_word_may_contain_spaces(write_input, phrase, end):
    generator = random.Random(phrase)
    words = [phrase, *(f"w{i}" for i in range(5000)), phrase]
    entries = [(word, [round_to_float32(generator.gauss(0, 0.3)) for _ in range(4)]) for word in words]
    assert read_entries(write_input(encode_binary(entries, end))) == entries


def test_text_word_may_end_in_number(write_input):
    entries = [*ENTRIES, ("Route 66", [1.0, 2.0, 3.0]), ("Windows 3.1", [4.0, 5.0, 6.0])]
    assert read_entries(write_input(encode_text(entries))) == entries
    assert "not a word and 2 numbers" in run_driver("scan", write_input(b"1 2\na 0.5 0.25 1.5\n"), status=2)


@pytest.mark.parametrize(
    ("header", "row_format"),
    [
        (",0,1,2", "{1},{2},{3},{4}"),
        ("\ta\tb\tc", "{1}\t{2}\t{3}\t{4}"),
        ("word;a;b;c;", "{1};{2};{3};{4};"),
        (",word,a,b,c", "{0},{1},{2},{3},{4}"),
        ('"","V1","V2","V3"', '"{1}",{2},{3},{4}'),
        ('"V1" "V2" "V3"', '"{1}" {2} {3} {4}'),
    ],
)
def test_tables_from_pandas_and_r_are_read(write_input, header, row_format):
    rows = [row_format.format(i, word, *values) for i, (word, values) in enumerate(ENTRIES)]
    assert read_entries(write_input("\n".join([header, *rows]).encode())) == ENTRIES


def test_glove_word_may_contain_spaces(write_input):
    entries = [*ENTRIES, (". . .", [1.0, 2.0, 3.0]), ("at name@example", [4.0, 5.0, 6.0])]
    assert read_entries(write_input(encode_glove(entries))) == entries


@pytest.mark.sanitize
def test_lookup_prefers_exact_case_and_first_occurrence(write_input):
    path = write_input(
        encode_text([("tide", [1, 0]), ("Tide", [10, 0]), ("tide", [7, 7]), ("été", [100, 0]), ("Ebb", [5, 5])])
    )
    word_list = write_input("tide\nTide\nTIDE\nÉté\nebb".encode(), "words")
    assert run_driver("select", path, word_list).split() == ["4", "112"]


@pytest.mark.parametrize(
    "content", [encode_binary(ENTRIES), gzip.compress(encode_glove(ENTRIES))], ids=["binary", "gzip"]
)
def test_truncated_file_is_rejected_even_after_requested_words(write_input, content):
    word_list = write_input(b"tide", "words")
    for size in range(4, len(content)):
        assert "truncated" in run_driver("select", write_input(content[:size]), word_list, status=2), size


def test_text_file_is_rejected_if_truncated_before_last_number(write_input):
    content, word_list = encode_text(ENTRIES), write_input(b"tide", "words")
    for size in range(4, content.rindex(b" ") + 2):
        run_driver("select", write_input(content[:size]), word_list, status=2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a 1 2\nb 1\nc 1 2\n", ":2: the line is not a word and 2 numbers"),
        (b"a 1 2\nb 1 2 3\n", ":2: the line is not a word and 2 numbers"),
        (b"2 2\na 1 2\nb 1 0,5\n", ':3: "0,5" is not a number'),
        (b"a 1 2\nb nan 2\n", "not finite"),
        (b"1 2\na 1 2\nb 1 2\n", "more than the 1 vectors"),
        (b"5 99999999\n", "the header declares"),
        (b"arg1\targ2\tsense\n", ":1: the line is neither"),
        (b"a" * 2_000_000, "exceeds the limit"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText .bin"),
        (b"PK\x03\x04", "zip archive"),
        ("a 1 2\n".encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.sanitize
def test_invalid_file_is_rejected_with_cause(write_input, content, message):
    assert message in run_driver("scan", write_input(content), status=2)


@requires_shared_data
def test_format_samples_have_known_entries():
    for name in "glove.txt", "fasttext.vec", "word2vec-newlines.bin":
        entries = read_entries(ENGLISH / "format-samples/invented" / name)
        assert len(entries) == 3
        assert dict(entries)["coast"] == [-0.75, 0.5, 0.25, 0]
        assert entries[1][0].replace("\u00a0", " ") == ". . ."
    entries = dict(read_entries(ENGLISH / "hard-cases/no-newlines.bin"))
    assert list(entries) == ["bout", "out", "coast"]
    assert entries["out"] == [0, 1, 0, 0]
    assert "truncated" in run_driver("scan", ENGLISH / "hard-cases/cut-off.bin", status=2)


@requires_shared_data
def test_google_news_has_known_vectors(write_input):
    path = ENGLISH / "google-news-44k.bin"
    assert run_driver("select", path, write_input(b"fawn\njawbone\na\nand\nof\nto\n,\n.", "words")).split()[0] == "2"
    fawn = struct.unpack_from("<300f", path.read_bytes(), len(b"43981 300\nfawn "))
    assert float(run_driver("select", path, write_input(b"Fawn", "words")).split()[1]) == pytest.approx(
        sum(fawn), abs=1e-9
    )
