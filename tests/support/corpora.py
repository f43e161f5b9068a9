"""Runs the `corpus` command and parses its output."""

import csv
import io

from support.harness import run_discosweep


def parse_table(text):
    """Returns the rows of a tab-separated table as dicts."""
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def read_pairs(path, *flags, **options):
    """Returns the pairs of the corpus at `path` as dicts. `options` are passed to subprocess.run."""
    return parse_table(run_discosweep("corpus", path, *flags, **options).stdout)


def read_column(name, path, *flags):
    """Returns the column `name` of the corpus at `path`."""
    return [pair[name] for pair in read_pairs(path, *flags)]


def read_summary(path, *flags):
    """Returns the output of `corpus --summary`."""
    return run_discosweep("corpus", path, "--summary", *flags).stdout


def read_input_error(path, *flags):
    """Asserts that the corpus at `path` is rejected with no output, and returns the error message."""
    result = run_discosweep("corpus", path, *flags, status=2)
    assert result.stdout == ""
    return result.stderr


def write_file(path, content):
    """Writes `content` (bytes, or str as UTF-8) to `path`, creating its directory, and returns `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
