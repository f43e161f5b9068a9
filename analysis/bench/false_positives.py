"""Prints the simulated error rates of docs/statistics.md as Markdown tables.

Every study is evaluated by the product's own code (tests/results/evaluation/*simulation_driver.c). Exits with status 1
if the false positive rate of the default test exceeds the limit in any cell, or its gain in power is below the target.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_FALSE_POSITIVE_RATE = 0.055
MIN_POWER_GAIN = 0.08  # over the variance u + v, with 30 documents and 10 seeds
CHUNK_COUNT = 4  # processes for each design; the results do not depend on the number of cores

# Waits for the simulation of one design, and returns the mean of its output over the chunks.
PendingRates = Callable[[], NDArray[np.float64]]


class SimulationParameters(NamedTuple):
    """The driver's arguments after the case count and the document count, in order."""

    fold_count: int = 0
    positive_rate: float = 0.25
    signal: float = 1.2  # the class separation of both systems
    gain: float = 0  # the additional separation of system A
    item_effect_sd: float = 0.5  # of the system-by-item random effect
    seed_bias_sd: float = 0.1  # of each run's bias


class Scenario(NamedTuple):
    name: str
    document_counts: tuple[int, ...]
    parameters: SimulationParameters


SCENARIOS = [
    Scenario("Equal", (5, 10, 30, 100), SimulationParameters()),
    Scenario("Equal, 4% positives", (5, 10, 30, 100), SimulationParameters(positive_rate=0.04)),
    Scenario(
        "Equal, differing only by seed", (5, 10, 30, 100), SimulationParameters(item_effect_sd=0, seed_bias_sd=0.4)
    ),
    Scenario("*A is better*", (30,), SimulationParameters(gain=0.06, item_effect_sd=0.25)),
    Scenario("Folds: equal, with signal", (10, 30, 100), SimulationParameters(fold_count=10, item_effect_sd=0.3)),
    Scenario(
        "Folds: equal, no signal", (10, 30, 100), SimulationParameters(fold_count=10, signal=0, item_effect_sd=0.3)
    ),
    Scenario("*Folds: A is better*", (30, 100), SimulationParameters(fold_count=10, gain=0.4, item_effect_sd=0.3)),
]
EQUIVALENCE_PARAMETERS = SimulationParameters(gain=0.1, item_effect_sd=0.25)


class NormalScenario(NamedTuple):
    name: str
    document_count: int
    variances: tuple[float, float, float]  # of the seed, the document and their interaction


POWER_SCENARIO = NormalScenario("As on GDTB", 30, (0.1, 0.1, 0.9))
NORMAL_SCENARIOS = [
    POWER_SCENARIO,
    POWER_SCENARIO._replace(document_count=5),
    POWER_SCENARIO._replace(document_count=10),
    POWER_SCENARIO._replace(document_count=100),
    NormalScenario("Documents dominate", 30, (0.1, 1, 0.9)),
    NormalScenario("Large seed effect", 30, (1, 0.08, 0.05)),
    NormalScenario("Seeds dominate", 30, (1, 0, 0.05)),
]


def start_simulation(executor: Executor, command: list[object], case_count: int, *design: object) -> PendingRates:
    commands = [[*map(str, (*command, chunk, case_count // CHUNK_COUNT, *design))] for chunk in range(CHUNK_COUNT)]
    outputs = executor.map(lambda chunk_command: subprocess.check_output(chunk_command, text=True), commands)
    return lambda: np.mean([np.loadtxt(output.splitlines()) for output in outputs], axis=0)


def format_percentages(rates: Iterable[float]) -> str:
    return " / ".join(f"{100 * rate:.1f}" for rate in rates)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_prediction_table(simulations: list[tuple[Scenario, int, PendingRates]]) -> list[float]:
    """Returns the false positive rates of the default test."""
    print("Simulated predictions, at 3 / 5 / 10 / 30 seeds / auto:\n")
    print_header("Systems", "Documents", "Two-way", "Seeds with auto", "Paired t", "Against chance", "With u + v")
    false_positive_rates = []
    for (name, _, parameters), document_count, get_rates in simulations:
        two_way, paired_t, against_chance, sum_of_variances, seed_counts = get_rates().T
        is_random = parameters.signal == 0
        false_positive_rates += [*(() if parameters.gain else two_way), *(against_chance if is_random else ())]
        chance_cell = format_percentages(against_chance) if is_random else ""
        cells = [format_percentages(two_way), f"{seed_counts[-1]:.0f}", format_percentages(paired_t), chance_cell]
        print_row(name, document_count, *cells, format_percentages(sum_of_variances))
    return false_positive_rates


def print_normal_table(simulations: dict[NormalScenario, PendingRates]) -> tuple[list[float], float]:
    """Returns the false positive rates of the default test, and its gain in power in POWER_SCENARIO."""
    print("\nNormal effects, at 3 / 5 / 10 / 30 / 50 seeds / auto:\n")
    titles = ["False positives", "Power", "False positives, u + v", "Power, u + v"]
    print_header("Variances", "Documents", *titles, "Seeds with auto", "Stopping at the first p <= 0.05")
    false_positive_rates, power_gain = [], 0.0
    for scenario, get_rates in simulations.items():
        rates = get_rates()
        level, power, sum_level, sum_power, seed_counts = rates[:-1].T
        false_positive_rates += [*level]
        if scenario == POWER_SCENARIO:
            power_gain = (power - sum_power)[seed_counts == 10][0]
        cells = map(format_percentages, (level, power, sum_level, sum_power))
        print_row(*scenario[:2], *cells, f"{seed_counts[-1]:.0f}", format_percentages(rates[-1, :1]))
    return false_positive_rates, power_gain


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver-directory", type=Path, default=Path("build/tests/results/evaluation"))
    parser.add_argument("--cases", type=int, default=20_000, help="studies in each cell")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()
    driver, normal_driver = (options.driver_directory / f"{prefix}simulation_driver" for prefix in ("", "normal_"))
    with ThreadPoolExecutor(options.processes) as executor:
        equivalence = start_simulation(executor, [driver, "equivalence"], options.cases, 30, *EQUIVALENCE_PARAMETERS)
        predictions = [
            (
                scenario,
                count,
                start_simulation(executor, [driver, "difference"], options.cases, count, *scenario.parameters),
            )
            for scenario in SCENARIOS
            for count in scenario.document_counts
        ]
        normal = {
            scenario: start_simulation(
                executor, [normal_driver], options.cases, scenario.document_count, *scenario.variances
            )
            for scenario in NORMAL_SCENARIOS
        }
        prediction_rates = print_prediction_table(predictions)
        normal_rates, power_gain = print_normal_table(normal)
        equivalence_rate, unadjusted_rate = equivalence()
    max_rate = max(*prediction_rates, *normal_rates, equivalence_rate)
    print(
        f'\nWith four differences at the margin, some verdict is "equivalent" in {equivalence_rate:.1%} of studies, '
        f"and in {unadjusted_rate:.1%} without the correction.\n"
        f"The maximum false positive rate is {max_rate:.2%}; the limit is {MAX_FALSE_POSITIVE_RATE:.1%}.\n"
        f"The gain in power over u + v is {100 * power_gain:.1f} points; the target is {100 * MIN_POWER_GAIN:.0f}."
    )
    return int(max_rate > MAX_FALSE_POSITIVE_RATE or power_gain < MIN_POWER_GAIN)


if __name__ == "__main__":
    sys.exit(main())
