"""Writes a features file for discosweep from a Hugging Face sentence encoder.

    discosweep corpus CORPUS > pairs.tsv
    python3 embed.py pairs.tsv minilm.h5

Each pair's row concatenates u, v, |u - v| and u * v, where u and v are the embeddings of its arguments.
Requires: pip install sentence-transformers h5py
"""

import argparse
import csv

import h5py
import numpy as np
from sentence_transformers import SentenceTransformer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", help='a pair table, as printed by "discosweep corpus"')
    parser.add_argument("out", help="the HDF5 file to write")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="a model name or directory")
    options = parser.parse_args()

    with open(options.pairs, newline="", encoding="utf-8") as file:
        pairs = list(csv.DictReader(file, delimiter="\t"))
    texts = sorted({pair[side] for pair in pairs for side in ("arg1", "arg2")})
    vectors = dict(zip(texts, SentenceTransformer(options.model).encode(texts), strict=True))
    u, v = (np.array([vectors[pair[side]] for pair in pairs]) for side in ("arg1", "arg2"))
    with h5py.File(options.out, "w") as file:
        file["features"] = np.hstack([u, v, np.abs(u - v), u * v])
        file["id"] = [pair["id"] for pair in pairs]


if __name__ == "__main__":
    main()
