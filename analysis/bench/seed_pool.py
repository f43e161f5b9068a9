"""Prints, as a Markdown table, the false positive rates on the real predictions of a results file.

Each system's seeds are split at random into two equal systems (tests/results/evaluation/seed_pool_driver.c). Exits with
status 1 if the default test's rate exceeds the limit for any system.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from false_positives import MAX_FALSE_POSITIVE_RATE, print_header, print_row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a finished sweep with at least 6 seeds")
    parser.add_argument("--driver", type=Path, default=Path("build/tests/results/evaluation/seed_pool_driver"))
    parser.add_argument("--splits", type=int, default=20_000, help="for each system and number of seeds")
    options = parser.parse_args()
    rates_by_seed_count = defaultdict(list)
    for line in subprocess.check_output([options.driver, options.results, str(options.splits)], text=True).splitlines():
        *_, seed_count, two_way, paired_t = line.split("\t")
        rates_by_seed_count[seed_count].append((float(two_way), float(paired_t)))
    if not rates_by_seed_count:
        sys.exit(f"{options.results}: no system has 6 finished seeds; run the sweep with more seeds")
    print_header("Seeds on each side", "Systems", "Two-way: mean, maximum", "Paired t: mean, maximum")
    for seed_count, rates in rates_by_seed_count.items():
        cells = [f"{100 * column.mean():.1f}, {100 * column.max():.1f}" for column in np.transpose(rates)]
        print_row(seed_count, len(rates), *cells)
    return int(any(rate > MAX_FALSE_POSITIVE_RATE for rates in rates_by_seed_count.values() for rate, _ in rates))


if __name__ == "__main__":
    sys.exit(main())
