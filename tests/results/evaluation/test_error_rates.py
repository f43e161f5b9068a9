"""Short runs of the simulations of analysis/bench/false_positives.py."""

import subprocess

import numpy as np
import pytest
from support.harness import BUILD


def run_simulation(driver_name, arguments):
    output = subprocess.check_output([BUILD / "tests/results/evaluation" / driver_name, *arguments.split()], text=True)
    return np.loadtxt(output.splitlines())


@pytest.mark.parametrize("design", ["400 10 0 0.25 1.2 0 0.5 0.1", "200 30 10 0.25 0 0 0.3 0"])
def test_false_positive_rate_is_controlled_for_equal_systems(design):
    two_way_rates, paired_t_rates, *_ = run_simulation("simulation_driver", f"difference 0 {design}").T
    assert two_way_rates.max() <= 0.08 and paired_t_rates[3] > 0.4


def test_false_equivalence_rate_is_controlled_in_a_family():
    rate, unadjusted_rate = run_simulation("simulation_driver", "equivalence 0 400 30 0 0.25 1.2 0.1 0.25 0.1")
    assert rate <= 0.08 < unadjusted_rate


def test_automatic_seeds_hold_the_level_unlike_stopping_at_significance():
    *_, automatic, first_rejection = run_simulation("normal_simulation_driver", "0 1500 30 0.1 0.1 0.9")
    level, power, _, _, seed_count = automatic
    assert level <= 0.07 < first_rejection[0] and power > 0.68 and 30 < seed_count < 44


def test_false_positive_rate_is_controlled_for_splits_of_a_seed_pool(long_sweep):
    command = [BUILD / "tests/results/evaluation/seed_pool_driver", long_sweep.out, "500"]
    seed_counts, two_way_rates = np.loadtxt(subprocess.check_output(command, text=True).splitlines(), usecols=(2, 3)).T
    assert seed_counts.tolist() == [3, 5, 10] * 3 and 0 < two_way_rates.mean() <= 0.055
