"""A tf-idf baseline, as an external program for discosweep. Requires: pip install scikit-learn

programs:
  tfidf:
    command: [python3, tfidf.py, "{train}", "{dev}", "{test}", "{out}", --cost, "{c}"]
    deterministic: true
"""

import argparse
import csv

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

Pair = dict[str, str]


def read_pairs(path: str) -> list[Pair]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def extract_terms(pair: Pair) -> list[str]:
    """Prefixes each word with its argument, so that a word is a different term in arg1 and in arg2."""
    return [f"{side} {word}" for side in ("arg1", "arg2") for word in pair[side].lower().split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train", "dev", "test", "out"):
        parser.add_argument(name)
    parser.add_argument(
        "--cost", type=float, default=1.0, help="the weight of each pair's loss relative to the L2 penalty"
    )
    options = parser.parse_args()

    train_pairs = read_pairs(options.train)
    evaluation_pairs = read_pairs(options.dev) + read_pairs(options.test)
    model = make_pipeline(
        TfidfVectorizer(analyzer=extract_terms, sublinear_tf=True),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    labels = [pair["label"] for pair in train_pairs]
    model.fit(train_pairs, labels, logisticregression__sample_weight=[options.cost] * len(train_pairs))
    probabilities = model.predict_proba(evaluation_pairs)

    # The labels are 0 and 1 for a binary relation, and the class names for `relation: all`.
    column_names = [{"0": "other", "1": "probability"}.get(label, label) for label in model.classes_]
    with open(options.out, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *column_names])
        writer.writerows([pair["id"], *row] for pair, row in zip(evaluation_pairs, probabilities, strict=True))


if __name__ == "__main__":
    main()
