"""The data of the page's table of jobs."""

from typing import Any

import numpy as np
import pandas as pd

from ..display_names import DisplayResults, format_name

KEY_COLUMNS = ("model", "corpus", "relation", "seed", "fold")
DISPLAY_NAME_COLUMNS = ("model", "corpus", "relation")
SCORE_COLUMNS = ("dev_f1", "test_f1", "test_precision", "test_recall", "test_accuracy")
DECIMALS_BY_COLUMN = dict.fromkeys(SCORE_COLUMNS, 2) | {"best_epoch": 0, "epochs": 0, "train_seconds": 2}
# Columns of /plan that are not settings, besides those whose names end in _id.
PLAN_STATE_COLUMNS = ("id", "dropped", "has_corpora")


def _read_jobs(results: DisplayResults) -> pd.DataFrame:
    """Returns the latest sweep's jobs, with their status, the settings that vary, and their scores as percentages."""
    plan, failures, chosen = (results.table(name) for name in ("plan", "failures", "chosen"))
    if plan.empty:
        return pd.DataFrame(columns=["model", "status"])
    finished_jobs = results.table("jobs").reindex(columns=["id", *DECIMALS_BY_COLUMN]).set_index("id")
    measurements = finished_jobs.reindex(plan["id"]).reset_index(drop=True)
    measurements[list(SCORE_COLUMNS)] *= 100
    conditions_by_status = {
        "selected": plan["id"].isin(chosen.get("id", [])),
        "finished": plan["id"].isin(finished_jobs.index),
        "failed": plan["id"].isin(failures.get("id", [])),
        "dropped": plan["dropped"] == 1,
    }
    status = np.select(list(conditions_by_status.values()), list(conditions_by_status), "waiting")
    keys = [name for name in KEY_COLUMNS if name in plan and (name == "model" or plan[name].nunique() > 1)]
    settings = [
        name
        for name in plan.columns.drop([*KEY_COLUMNS, *PLAN_STATE_COLUMNS], errors="ignore")
        if not name.endswith("_id") and plan[name].nunique() > 1
    ]
    columns = [plan[keys].assign(status=status), measurements.iloc[:, :2], plan[settings], measurements.iloc[:, 2:]]
    return pd.concat([*columns, plan["id"]], axis=1)


def build_columns(results: DisplayResults) -> list[dict[str, Any]]:
    """Returns each column's name, values and format, for job_table.js. An undefined number is None."""
    display_names, columns = results.get_display_names(), []
    for name, values in _read_jobs(results).items():
        is_numeric, decimals = pd.api.types.is_numeric_dtype(values), DECIMALS_BY_COLUMN.get(name)
        if name in DISPLAY_NAME_COLUMNS:
            cells = [format_name(display_names, value) for value in values]
        elif is_numeric:
            rounded_values = values if decimals is None else values.round(decimals + 2)
            cells = rounded_values.astype(object).where(np.isfinite(values), None).tolist()
        else:
            cells = values.tolist()
        columns.append({"name": name, "isNumeric": is_numeric, "decimals": decimals, "values": cells})
    return columns
