"""DataFrames and figures from discosweep's results files."""

import os

import pandas as pd

from .predictions import read_predictions
from .results import BadInput, Results

__all__ = ["BadInput", "Results", "load"]


def load(path: str | os.PathLike[str], table: str = "jobs") -> pd.DataFrame:
    """Reads `predictions`, or the stored table named `table` (see `Results.table`), from the results file at `path`."""
    with Results(path) as results:
        return read_predictions(results) if table == "predictions" else results.table(table)
