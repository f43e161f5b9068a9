"""Prints the simulated error rates of docs/pooling-and-slices.md as Markdown tables.

Every study is tested by the product's own code (tests/results/evaluation/pooled_simulation_driver.c). Exits with status
1 if a false positive rate exceeds the limit.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

MAX_FALSE_POSITIVE_RATE = 0.055


class Design(NamedTuple):
    """The driver's arguments after the case count, in order."""

    kind: str
    group_count: int
    document_count: int  # of each corpus or slice
    seed_count: int = 10
    gain: float = 0
    gain_sd: float = 0


class Scenario(NamedTuple):
    name: str
    design: Design
    null_columns: tuple[int, ...]  # the outputs whose null hypothesis is true


CORPUS_SCENARIOS = [
    Scenario("Equal", Design("corpora", 4, 30), (0, 1, 2)),
    Scenario("Equal", Design("corpora", 4, 30, seed_count=3), (0, 1, 2)),
    Scenario("Equal", Design("corpora", 4, 30, seed_count=30), (0, 1, 2)),
    Scenario("Equal", Design("corpora", 2, 10), (0, 1, 2)),
    Scenario("Equal", Design("corpora", 8, 5), (0, 1, 2)),
    Scenario("A common effect", Design("corpora", 4, 30, gain=0.2), ()),
    Scenario("Effects vary around 0", Design("corpora", 4, 30, gain_sd=0.25), (2,)),
]
SLICE_SCENARIOS = [
    Scenario("Equal, slices of documents", Design("documents", 6, 15), (0, 1)),
    Scenario("Equal, slices of documents", Design("documents", 3, 10), (0, 1)),
    Scenario("Equal, slices within documents", Design("pairs", 3, 10), (0, 1)),
    Scenario("A common effect, slices of documents", Design("documents", 6, 15, gain=0.4), (0,)),
]


def print_table(driver: Path, case_count: int, headings: list[str], scenarios: list[Scenario]) -> float:
    """Prints a row for each scenario, with powers in italics, and returns the maximum false positive rate."""
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    max_rate = 0.0
    for name, design, null_columns in scenarios:
        output = subprocess.check_output([driver, *map(str, (case_count, *design))], text=True)
        rates = [float(rate) for rate in output.split()]
        max_rate = max([max_rate, *(rates[column] for column in null_columns)])
        cells = [f"{100 * rate:.1f}" if i in null_columns else f"*{100 * rate:.1f}*" for i, rate in enumerate(rates)]
        size = f"{design.group_count} × {design.document_count}"
        print("| " + " | ".join([name, size, str(design.seed_count), *cells]) + " |", flush=True)
    print()
    return max_rate


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", type=Path, default=Path("build/tests/results/evaluation/pooled_simulation_driver"))
    parser.add_argument("--cases", type=int, default=10_000, help="studies in each row")
    options = parser.parse_args()
    corpus_headings = ["Systems", "Corpora × documents", "Seeds", "Pooled", "Some corpus, Holm", "Random effects"]
    slice_headings = [
        "Systems",
        "Slices × documents",
        "Seeds",
        "Some contrast, Holm",
        "Some slice, Holm",
        "Uncorrected",
    ]
    max_rate = max(
        print_table(options.driver, options.cases, corpus_headings, CORPUS_SCENARIOS),
        print_table(options.driver, options.cases, slice_headings, SLICE_SCENARIOS),
    )
    print(f"The maximum false positive rate is {max_rate:.2%}; the limit is {MAX_FALSE_POSITIVE_RATE:.1%}.")
    return int(max_rate > MAX_FALSE_POSITIVE_RATE)


if __name__ == "__main__":
    sys.exit(main())
