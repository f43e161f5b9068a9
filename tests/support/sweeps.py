"""Small sweeps on the demo's synthetic sample, and their results read with h5py alone."""

import json

import h5py
import numpy as np
from support.harness import ROOT

DEMO = ROOT / "jobs" / "demo"
DATA = {
    "pairs": str(DEMO / "synthetic-pairs.tsv"),
    "vectors": str(DEMO / "synthetic-vectors.txt"),
    "framenet": str(DEMO / "synthetic-framenet"),
}
SMALL = {
    "relation": "Temporal",
    "model": ["frame", "word", "word+frame"],
    "seed": "1..3",
    "frame_dim": 7,
    "hidden": 9,
    "attention": 5,
    "max_epochs": 4,
    "transe_epochs": 20,
    "rate": 0.01,
}
NONDETERMINISTIC_COLUMNS = {"jobs/train_seconds", "jobs/host", "jobs/kernel"}


def write_sweep(path, data=(), top=(), **settings):
    """Writes SMALL, updated by `settings`, `data` and top-level keys `top`, as JSON. A value of None removes a key."""
    sections = {"data": DATA | dict(data), "sweep": SMALL | settings}
    sections = {name: {k: v for k, v in keys.items() if v is not None} for name, keys in sections.items()}
    path.write_text(json.dumps(sections | dict(top), indent=1, default=str))
    return path


def write_weight_file_sweep(directory, **settings):
    """Writes a sweep on few pairs whose word vectors and `word` jobs are large enough to have weight files."""
    header, *lines = (DEMO / "synthetic-pairs.tsv").read_text().splitlines(keepends=True)
    (directory / "pairs.tsv").write_text(header + "".join(lines[::7]))
    words = [line.split()[0] for line in (DEMO / "synthetic-vectors.txt").read_text().splitlines()[1:]]
    vectors = np.random.default_rng(1).normal(size=(len(words), 800)).astype("<f4")
    records = b"".join(f"{word} ".encode() + vector.tobytes() for word, vector in zip(words, vectors, strict=True))
    (directory / "vectors.bin").write_bytes(f"{len(words)} 800\n".encode() + records)
    data = {"pairs": directory / "pairs.tsv", "vectors": directory / "vectors.bin"}
    return write_sweep(directory / "sweep.yaml", data, **{"max_epochs": 1, "transe_epochs": 2} | settings)


def list_weight_files(results_path):
    return sorted(results_path.with_name(f"{results_path.name}.weights").glob("*"))


def read_dataset(dataset):
    return dataset.asstr()[:] if dataset.dtype.kind in "SO" else dataset[:]


def read_table(path, name="jobs"):
    """Returns the table `name` as a list of dicts."""
    with h5py.File(path) as file:
        columns = {key: read_dataset(dataset).tolist() for key, dataset in file[name].items()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def list_datasets(item):
    """Yields (path, dataset) for each dataset in the dict or group `item`. Unlike `visit`, follows external links."""
    for name, member in item.items():
        assert member is not None, f"the link {name} is dangling"
        if isinstance(member, h5py.Dataset):
            yield name, member
        else:
            yield from ((f"{name}/{path}", dataset) for path, dataset in list_datasets(member))


def read_arrays(path, groups=("jobs", "runs", "shared", "tests")):
    """Returns every dataset under `groups` by its path, except NONDETERMINISTIC_COLUMNS."""
    with h5py.File(path) as file:
        datasets = list_datasets({name: file[name] for name in groups if name in file})
        return {name: read_dataset(dataset) for name, dataset in datasets if name not in NONDETERMINISTIC_COLUMNS}


def assert_same_results(path_a, path_b, **options):
    a, b = read_arrays(path_a, **options), read_arrays(path_b, **options)
    assert a and a.keys() == b.keys(), sorted(a.keys() ^ b.keys())
    for name in a:
        is_equal = (
            a[name].tolist() == b[name].tolist()
            if a[name].dtype == np.object_
            else a[name].tobytes() == b[name].tobytes()
        )
        assert is_equal, name
