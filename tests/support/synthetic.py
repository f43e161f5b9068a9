"""Writes the synthetic sample in jobs/demo: `python tests/support/synthetic.py jobs/demo`.

Temporal and Contingency are drawn independently. Frames predict only Temporal, and words only Contingency. Adding
frames therefore has a true effect on Temporal and none on Contingency.
"""

import random
import sys
from pathlib import Path

from tiny_framenet import format_document, format_relation

DOCUMENT_COUNTS = {"train": 36, "dev": 8, "test": 20}
PAIRS_PER_DOCUMENT = 20
DIMENSION_COUNT = 12
SYLLABLES = [consonant + vowel for consonant in "bdklmnprst" for vowel in "aeiou"]
EARLIER_FRAMES, LATER_FRAMES = [f"Start_{i}" for i in range(4)], [f"Finish_{i}" for i in range(4)]
OTHER_FRAMES = [f"Thing_{i}" for i in range(16)]


def write_framenet(directory):
    frames = ["Start", "Finish", "Thing", *EARLIER_FRAMES, *LATER_FRAMES, *OTHER_FRAMES]
    relations = {
        "Inheritance": [(frame.split("_")[0], frame) for frame in EARLIER_FRAMES + LATER_FRAMES + OTHER_FRAMES],
        "Precedes": list(zip(EARLIER_FRAMES, LATER_FRAMES, strict=True)),
    }
    directory.mkdir(exist_ok=True)
    index = [f'<frame ID="{i}" name="{name}"/>' for i, name in enumerate(frames)]
    (directory / "frameIndex.xml").write_text(format_document("frameIndex", index))
    (directory / "frRelation.xml").write_text(
        format_document("frameRelations", [format_relation(*r) for r in relations.items()])
    )


def write_vectors(path, words, cue_words, rng):
    """The vectors of `cue_words` form a cluster, like those of synonyms. The last six words have no vector."""
    lines = []
    for word in words[:-6]:
        values = [rng.gauss(0.8 * (word in cue_words and k < 3), 0.3) for k in range(DIMENSION_COUNT)]
        lines.append(" ".join([word, *(f"{value:.3f}" for value in values)]))
    path.write_text("\n".join([f"{len(lines)} {DIMENSION_COUNT}", *lines, ""]))


def generate_pair(filler_words, cue_words, rng):
    temporal, contingency = rng.random() < 0.35, rng.random() < 0.35
    texts = [rng.choices(filler_words, k=rng.randint(3, 7)) for _ in range(2)]
    frames = [rng.choices(OTHER_FRAMES, k=rng.randint(1, 3)) for _ in range(2)]
    if rng.random() < (0.9 if contingency else 0.05):
        texts[1].insert(rng.randrange(3), rng.choice(cue_words))
    if rng.random() < (0.9 if temporal else 0.05):
        frame_index = rng.randrange(len(EARLIER_FRAMES))
        frames[0].append(EARLIER_FRAMES[frame_index])
        frames[1].append(LATER_FRAMES[frame_index])
    senses = ["Temporal.Asynchronous"] * temporal + ["Contingency.Cause"] * contingency
    return [";".join(senses or ["Expansion.Conjunction"]), *map(" ".join, texts + frames)]


def write_sample(directory):
    rng = random.Random(1)
    words = rng.sample([first + second for first in SYLLABLES for second in SYLLABLES], 120)
    cue_words, filler_words = words[:6], words[6:]
    rows = [["id", "doc", "split", "sense", "arg1", "arg2", "frames1", "frames2"]]
    splits = [split for split, count in DOCUMENT_COUNTS.items() for _ in range(count)]
    for doc, split in enumerate(splits):
        for _ in range(PAIRS_PER_DOCUMENT):
            rows.append([f"p{len(rows)}", f"synthetic{doc}", split, *generate_pair(filler_words, cue_words, rng)])
    (directory / "synthetic-pairs.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    write_vectors(directory / "synthetic-vectors.txt", words, cue_words, rng)
    write_framenet(directory / "synthetic-framenet")


if __name__ == "__main__":
    write_sample(Path(sys.argv[1]))
