import itertools
import math
import operator
import subprocess

import pytest
from scipy import stats
from support.harness import BUILD

DEGREES_OF_FREEDOM = [1, 1.3, 2, 4, 9.7, 49, 1e3, 1e6, 2e9]
TAILS = [1e-9, 1e-4, 0.025, 0.3, 0.5, 0.975]
ARGUMENT_GRIDS = {
    "norm.sf": [[-9, -1, 0, 0.3, 5, 30, math.inf]],
    "norm.isf": [TAILS],
    "t.sf": [[-math.inf, -40, -1, 0, 0.2, 2.5, 30, 1e9, math.inf], DEGREES_OF_FREEDOM],
    "t.isf": [TAILS, DEGREES_OF_FREEDOM],
    "nct.sf": [[0.7, 2, 12.7], DEGREES_OF_FREEDOM[:-1], [0, 0.5, 3, 20]],
    "beta.ppf": [[0.025, 0.975], [1, 2, 37, 1e4], [1, 5, 1e5]],
}


def evaluate_function(name, argument_rows):
    lines = "".join(" ".join(map(str, [name, *row])) + "\n" for row in argument_rows)
    output = subprocess.check_output(BUILD / "tests/math/stats/distributions_driver", input=lines, text=True)
    return list(map(float, output.split()))


@pytest.mark.parametrize("name", ARGUMENT_GRIDS)
def test_distribution_matches_scipy(name):
    rows = list(itertools.product(*ARGUMENT_GRIDS[name]))
    for row, actual in zip(rows, evaluate_function(name, rows), strict=True):
        assert actual == pytest.approx(operator.attrgetter(name)(stats)(*row), rel=1e-9, abs=1e-300), row


def test_noncentral_t_is_defined_for_extreme_noncentrality():
    rows = [(2, df, sign * size) for df in (1, 30, 2e9) for size in (50, 9e3, 1e5, 1e12) for sign in (1, -1)]
    assert evaluate_function("nct.sf", rows) == pytest.approx([float(row[2] > 0) for row in rows], abs=1e-12)
    below_limit, above_limit = evaluate_function("nct.sf", [(6366, 1, 9999.9999), (6366, 1, 10000.0001)])
    assert 0.5 < below_limit < 0.9 and above_limit == pytest.approx(below_limit, rel=1e-6)


def test_invalid_argument_gives_nan():
    for name, row in [("t.sf", (math.nan, 3)), ("t.sf", (1, math.nan)), ("t.isf", (0.1, 0)), ("norm.isf", (2,))]:
        assert math.isnan(*evaluate_function(name, [row])), (name, row)
