"""Loads a synthetic vectors file of the size of Google News (3.6 GB) with discosweep and with gensim.

discosweep reads the entire file and keeps the words of a 50,000-word corpus; gensim keeps every word. Both read from
the page cache. The file is deleted afterwards.
"""

import argparse
import random
import struct
import sys
import tempfile
from pathlib import Path

from measure import measure_command

DIM = 300
DISTINCT_VECTOR_COUNT = 257
CORPUS_WORD_COUNT = 50_000
WORDS_PER_ARGUMENT = 20
MIN_SPEEDUP = 5
MAX_MEGABYTES = 200
GENSIM_SCRIPT = (
    "import sys, gensim.models as m; m.KeyedVectors.load_word2vec_format(sys.argv[1], binary=sys.argv[2] == 'binary')"
)


def write_vectors(path: Path, word_count: int, is_binary: bool) -> None:
    """Writes a word2vec file with the words word0, word1 and so on."""
    rng = random.Random(0)
    vectors = [[rng.gauss(0, 0.1) for _ in range(DIM)] for _ in range(DISTINCT_VECTOR_COUNT)]
    rows = [
        struct.pack(f"<{DIM}f", *vector) if is_binary else " ".join(f"{value:.6f}" for value in vector).encode()
        for vector in vectors
    ]
    with path.open("wb") as file:
        file.write(f"{word_count} {DIM}\n".encode())
        file.writelines(b"word%d %b\n" % (i, rows[i % len(rows)]) for i in range(word_count))


def write_pairs(path: Path, vector_word_count: int) -> None:
    """Writes a corpus whose words are evenly spaced over the vectors file, and include its last word."""
    words = [f"word{i}" for i in range(vector_word_count - 1, -1, -max(vector_word_count // CORPUS_WORD_COUNT, 1))]
    arguments = [" ".join(words[i : i + WORDS_PER_ARGUMENT]) for i in range(0, len(words), WORDS_PER_ARGUMENT)]
    rows = [f"{arg1}\t{arg2}\tExpansion\ttrain\n" for arg1, arg2 in zip(arguments[::2], arguments[1::2], strict=False)]
    path.write_text("arg1\targ2\tsense\tsplit\n" + "".join(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gensim-python", default=sys.executable, help="a Python interpreter that has gensim")
    parser.add_argument("--program", type=Path, default=Path("build/discosweep"))
    parser.add_argument("--directory", type=Path, default=Path("build"), help="directory for the temporary files")
    parser.add_argument("--words", type=int, default=3_000_000)
    parser.add_argument("--encoding", choices=["binary", "text"], default="binary")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.directory) as directory:
        vectors_path, pairs_path = Path(directory, "vectors"), Path(directory, "pairs.tsv")
        write_vectors(vectors_path, options.words, options.encoding == "binary")
        write_pairs(pairs_path, options.words)
        print(f"{options.words:,} x {DIM}, {options.encoding}, {vectors_path.stat().st_size / 1e9:.2f} GB")
        discosweep = measure_command([options.program, "corpus", pairs_path, "--summary", "--vectors", vectors_path])
        gensim = measure_command([options.gensim_python, "-c", GENSIM_SCRIPT, vectors_path, options.encoding])
    for name, measurement in ("discosweep", discosweep), ("gensim", gensim):
        print(
            f"{name:10}  {measurement.cpu_seconds:6.2f} s CPU  {measurement.wall_seconds:6.2f} s wall  "
            f"{measurement.peak_megabytes:6.0f} MB"
        )
    speedup = gensim.cpu_seconds / discosweep.cpu_seconds
    print(f"speedup in CPU time: {speedup:.1f}")
    if speedup < MIN_SPEEDUP or discosweep.peak_megabytes > MAX_MEGABYTES:
        sys.exit(f"missed the targets: a speedup of {MIN_SPEEDUP}, in at most {MAX_MEGABYTES} MB")


if __name__ == "__main__":
    main()
