"""Options, sweep files and corpora of any size, for the benchmarks of the English models."""

import argparse
import csv
import json
import random
from pathlib import Path
from typing import Any

import h5py

MAX_SCANNED_WORDS = 200_000
MAX_WORD_BYTES = 64  # on average; sizes the read from the vectors file
TOKEN_REPLACEMENT_RATE = 0.2
GDTB_PAIR_COUNT = 4474

JobRow = dict[str, Any]


def create_argument_parser(description: str | None) -> argparse.ArgumentParser:
    """Returns a parser with --program, and with the data options that write_sweep and generate_corpus use."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, default=Path("build/discosweep"))
    for name, help_text in (
        ("pairs", "a pair table with frames"),
        ("vectors", "a word2vec binary file"),
        ("framenet", "the directory of a FrameNet release"),
    ):
        parser.add_argument(f"--{name}", type=lambda path: Path(path).resolve(), required=True, help=help_text)
    return parser


def write_sweep(
    path: Path, options: argparse.Namespace, axes: dict[str, Any], pairs_path: Path | None = None, **top_level: Any
) -> Path:
    """Writes a sweep file with `axes` under `sweep:`, and returns `path`. `pairs_path` overrides options.pairs."""
    data = {"pairs": pairs_path or options.pairs, "vectors": options.vectors, "framenet": options.framenet}
    path.write_text(json.dumps({"data": data, "sweep": axes, **top_level}, default=str))
    return path


def read_jobs(results_path: Path) -> list[JobRow]:
    """Returns the rows of /jobs."""
    with h5py.File(results_path) as file:
        columns = {
            name: (column.asstr() if column.dtype.kind == "S" else column)[:].tolist()
            for name, column in file["jobs"].items()
        }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def read_vector_words(path: Path) -> list[str]:
    """Returns the alphabetic words among the first MAX_SCANNED_WORDS of the word2vec binary file `path`."""
    with path.open("rb") as file:
        word_count, dim = map(int, file.readline().split())
        content = file.read(MAX_SCANNED_WORDS * (4 * dim + MAX_WORD_BYTES))
    offset, words = 0, []
    for _ in range(min(word_count, MAX_SCANNED_WORDS)):
        word_end = content.index(b" ", offset)
        words.append(content[offset:word_end].decode().strip())
        offset = word_end + 1 + 4 * dim
    return [word for word in words if word.isalpha()]


def generate_corpus(
    path: Path, options: argparse.Namespace, pair_count: int, word_type_count: int, length_factor: int = 1
) -> Path:
    """Writes a corpus of `pair_count` pairs that is only suitable for timing, and returns `path`.

    It repeats the pairs of options.pairs in new documents. Each argument concatenates `length_factor` original ones. In
    the repetitions, some tokens are replaced by other words that have vectors, for about `word_type_count` word types.
    """
    with options.pairs.open(newline="") as file:
        source_rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    rng = random.Random(0)
    source_words = {token for row in source_rows for side in ("arg1", "arg2") for token in row[side].split()}
    new_words = [word for word in read_vector_words(options.vectors) if word not in source_words]
    new_words = new_words[: max(word_type_count - len(source_words), 100)]
    text_columns = ["arg1", "arg2", "frames1", "frames2"]
    columns = ["doc", "split", "sense", *text_columns]
    with path.open("w") as output:
        print(*columns, sep="\t", file=output)
        for i in range(pair_count):
            rows = [source_rows[(i + offset) % len(source_rows)] for offset in range(length_factor)]
            row = rows[0] | {name: " ".join(source[name] for source in rows if source[name]) for name in text_columns}
            repetition_index = i // len(source_rows)
            row["doc"] += f"-{repetition_index}"
            for side in ("arg1", "arg2") if repetition_index else ():
                row[side] = " ".join(
                    rng.choice(new_words) if rng.random() < TOKEN_REPLACEMENT_RATE else token
                    for token in row[side].split()
                )
            print(*(row[name] for name in columns), sep="\t", file=output)
    return path
