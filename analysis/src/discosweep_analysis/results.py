"""Reads the tables of a results file. docs/reports.md lists their columns."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import h5py
import pandas as pd

FORMAT_VERSIONS = (1, 2)
# A table without rows is not stored, so only this list distinguishes an empty table from an invalid name.
TABLE_NAMES = (
    *("jobs", "tests", "study", "data", "test_sets", "baselines", "systems", "scores", "chosen"),
    *("classes", "confusion", "dimensions", "curves", "budget", "failures"),
    *("slices", "pools", "pooled", "settings", "packages", "excluded", "plan"),
)
RESULTS_FILE_HINT = "specify the --out file of `discosweep run`"


class BadInput(ValueError):
    """An invalid input file or argument. The message gives the file, the cause and the fix."""


def _open_file(path: Path) -> h5py.File:
    """Opens `path` by name, which HDF5 requires to follow external links to the weight files."""
    path.open("rb").close()  # raises an OSError with a short message
    try:
        return h5py.File(path.resolve())
    except OSError:  # many cluster file systems do not support locks
        return h5py.File(path.resolve(), locking=False)


def has_unmerged_parts(path: Path) -> bool:
    """Returns whether a running or interrupted sweep has part files for the results file at `path`."""
    return any(entry.name != "lock" for entry in Path(f"{path.resolve()}.parts").glob("*"))


class Results:
    """An open results file, for use as a context manager. `file` is its h5py.File."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if has_unmerged_parts(self.path):
            raise BadInput(
                f"{path}: some part files are not merged yet; wait for the run to finish, "
                f"or copy the finished jobs with `discosweep merge COPY.h5 {path}`"
            )
        with ExitStack() as resources:
            try:
                self.file = resources.enter_context(_open_file(self.path))
            except OSError as error:
                raise BadInput(f"{path}: {error.strerror or 'not a valid HDF5 file'}; {RESULTS_FILE_HINT}") from None
            if str(self.file.attrs.get("program")) != "discosweep":
                raise BadInput(f"{path}: not a discosweep results file; {RESULTS_FILE_HINT}")
            if (version := self.file.attrs.get("format_version")) not in FORMAT_VERSIONS:
                raise BadInput(f"{path}: format_version is {version}, expected 1 or 2; upgrade discosweep-analysis")
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def get_score_column(self) -> str:
        """Returns the summary tables' column for the sweep's `metric:`, which is `f1` or `accuracy`."""
        return "accuracy" if str(self.file.attrs.get("metric")) == "accuracy" else "f1"

    def table(self, name: str) -> pd.DataFrame:
        """Reads `jobs`, `tests`, a summary table such as `scores`, or the group of columns at the HDF5 path `name`.

        Raises BadInput if `name` is not a table.
        """
        group = self.file.get(f"summary/{name}", self.file.get(name))
        if group is None and name in TABLE_NAMES:
            return pd.DataFrame()
        columns = dict(group) if isinstance(group, h5py.Group) else {}
        shapes = {getattr(column, "shape", ()) for column in columns.values()}
        if [len(shape) for shape in shapes] != [1]:
            raise BadInput(f'{self.path}: "{name}" is not a table; use one of {", ".join(TABLE_NAMES)}')
        return pd.DataFrame({column_name: _read_column(column) for column_name, column in columns.items()})


def _read_column(column: h5py.Dataset) -> Any:
    if h5py.check_string_dtype(column.dtype):
        return pd.array(column.asstr("utf-8", "replace")[:], dtype="str")
    return column[:]
