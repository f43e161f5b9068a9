"""Models whose input is a feature matrix in an HDF5 or .npy file."""

import h5py
import numpy as np
import pytest
from support.external import PAIR_IDS, PAIRS, get_gold_labels, get_split_pairs, list_comparisons
from support.harness import run_discosweep
from support.sweeps import assert_same_results, read_table, write_sweep

# Zeros and ones, which every type represents exactly. Only the first column is informative.
FEATURES = np.random.default_rng(0).integers(0, 2, (len(PAIRS), 6))
FEATURES[:, 0] = get_gold_labels("Temporal")


def write_hdf5(directory, **datasets):
    with h5py.File(directory / "f.h5", "w") as file:
        for name, values in datasets.items():
            file[name] = values
    return directory / "f.h5"


def write_npy(directory, values):
    np.save(directory / "f.npy", values)
    return directory / "f.npy"


def run_sweep(directory, features_path, status=0, data=(), **settings):
    """Trains the model `mine` on `features_path`, into directory/r.h5."""
    data = {"features": {"mine": features_path}} | dict(data)
    sweep = write_sweep(directory / "s.yaml", data, **({"model": "mine", "seed": 1, "max_epochs": 8} | settings))
    return run_discosweep("run", sweep, "--out", directory / "r.h5", "--workers", 1, status=status)


def read_predictions(results, split):
    with h5py.File(results) as file:
        (job,) = file["runs"].values()
        return job[f"predictions/{split}"][:]


@pytest.fixture(scope="module")
def reference_results(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reference")
    run_sweep(directory, write_npy(directory, FEATURES.astype("float32")))
    return directory / "r.h5"


def test_features_combine_with_other_components_and_are_compared_by_ablation(tmp_path):
    run_sweep(tmp_path, write_npy(tmp_path, FEATURES), model=["word", "mine", "word+mine"], seed="1..3", max_epochs=10)
    tests = read_table(tmp_path / "r.h5", "tests")
    assert list_comparisons(tests) == [("mine+word", "mine"), ("mine+word", "word")]
    assert all(job["test_f1"] > 0.95 for job in read_table(tmp_path / "r.h5") if job["model"] == "mine")
    assert next(row["low"] for row in tests if row["b"] == "word" and row["test"] == "two_way") > 0.2


NPY_ARRAYS = {dtype: FEATURES.astype(dtype) for dtype in ["f2", "f8", ">f4", ">i2", "i1", "u1", "i8", "u4", "bool"]} | {
    "Fortran order": np.asfortranarray(FEATURES),
    "three axes": FEATURES.reshape(-1, 2, 3),
    "three axes in Fortran order": np.asfortranarray(FEATURES.reshape(-1, 2, 3)),
}


@pytest.mark.parametrize("layout", NPY_ARRAYS)
def test_results_are_identical_for_every_npy_layout(tmp_path, reference_results, layout):
    run_sweep(tmp_path, write_npy(tmp_path, NPY_ARRAYS[layout]))
    assert_same_results(reference_results, tmp_path / "r.h5")


@pytest.mark.parametrize("dtype", ["f2", ">i2", "i1"])
def test_negative_and_subnormal_values_are_converted_exactly(tmp_path, dtype):
    values = (FEATURES * [-3, 100, 2.0**-20, -1, 1, 0.5]).astype(dtype)
    run_sweep(tmp_path, write_npy(tmp_path, values.astype("f8")))
    jobs = read_table(tmp_path / "r.h5")
    run_sweep(tmp_path, write_npy(tmp_path, values))
    assert len(jobs) == 1 and read_table(tmp_path / "r.h5") == jobs  # any other value would give a second job id


@pytest.mark.sanitize
@pytest.mark.parametrize(("dtype", "ids"), [("f2", PAIR_IDS), ("bool", np.array(PAIR_IDS, "S")), (">f8", None)])
def test_hdf5_rows_are_matched_by_id(tmp_path, reference_results, dtype, ids):
    datasets = {"x": FEATURES.astype(dtype)} if ids is None else {"x": FEATURES[::-1].astype(dtype), "id": ids[::-1]}
    run_sweep(tmp_path, write_hdf5(tmp_path, **datasets))
    assert_same_results(reference_results, tmp_path / "r.h5")


def write_lzf(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=FEATURES, compression="lzf", shuffle=True)


def write_text(path, header, row_names, separator=",", values=FEATURES):
    rows = [separator.join([*name, *map(str, row)]) for name, row in zip(row_names, values, strict=True)]
    path.write_text("\n".join([header, *rows]))


ROW_NUMBERS = range(len(PAIRS))
DEFAULT_WRITERS = {
    "savez": lambda path: np.savez(path, FEATURES),
    "savez_compressed with ids": lambda path: np.savez_compressed(path, x=FEATURES[::-1], id=PAIR_IDS[::-1]),
    "lzf": write_lzf,
    "savetxt": lambda path: np.savetxt(path, FEATURES),
    "pandas": lambda path: write_text(path, ",0,1,2,3,4,5", [[str(i)] for i in ROW_NUMBERS]),
    "pandas without index": lambda path: write_text(path, "0,1,2,3,4,5", [[]] * len(PAIRS)),
    "pandas with ids": lambda path: write_text(
        path, ",id,a,b,c,d,e,f", [[str(i), PAIR_IDS[-1 - i]] for i in ROW_NUMBERS], values=FEATURES[::-1]
    ),
    "write.table": lambda path: write_text(path, '"a" "b" "c" "d" "e" "f"', [[f'"{i + 1}"'] for i in ROW_NUMBERS], " "),
}


@pytest.mark.sanitize
@pytest.mark.parametrize("writer", DEFAULT_WRITERS)
def test_results_are_identical_for_every_file_format(tmp_path, reference_results, writer):
    path = tmp_path / "f.npz"  # the format is detected from the content
    DEFAULT_WRITERS[writer](path)
    run_sweep(tmp_path, path)
    assert_same_results(reference_results, tmp_path / "r.h5")


def test_label_column_in_text_matrix_is_rejected(tmp_path):
    write_text(tmp_path / "f.csv", "label,b,c,d,e,f", [[]] * len(PAIRS))
    assert "would leak the labels" in run_sweep(tmp_path, tmp_path / "f.csv", status=2).stderr


def test_unsigned_ids_keep_all_64_bits(tmp_path):
    ids = np.arange(len(PAIRS), dtype="u8") + np.uint64(2**63)
    rows = [
        f"{i},{pair['split']},{pair['sense']},{pair['arg1']},{pair['arg2']}" for i, pair in zip(ids, PAIRS, strict=True)
    ]
    (tmp_path / "p.csv").write_text("\n".join(["id,split,sense,arg1,arg2", *rows]))
    run_sweep(tmp_path, write_hdf5(tmp_path, features=FEATURES[::-1], id=ids[::-1]), data={"pairs": "p.csv"})
    assert read_table(tmp_path / "r.h5")[0]["test_f1"] > 0.95


def test_integer_ids_match_record_numbers_when_the_corpus_has_no_ids_and_skips_a_pair(tmp_path):
    rows = [f"{pair['split']},{pair['sense']},{pair['arg1']},{pair['arg2']}" for pair in PAIRS]
    rows[0] = "train,,no,sense"
    (tmp_path / "p.csv").write_text("\n".join(["split,sense,arg1,arg2", *rows]))
    path = write_hdf5(tmp_path, features=FEATURES[::-1], id=np.arange(len(PAIRS), 0, -1))
    run_sweep(tmp_path, path, data={"pairs": "p.csv"})
    assert read_table(tmp_path / "r.h5")[0]["test_f1"] > 0.95


def test_training_is_independent_of_feature_scale_and_test_rows(tmp_path, reference_results):
    values = FEATURES * 1024.0 + 4096
    values[[pair["split"] == "test" for pair in PAIRS]] *= 7
    run_sweep(tmp_path, write_npy(tmp_path, values))
    actual, expected = read_predictions(tmp_path / "r.h5", "dev"), read_predictions(reference_results, "dev")
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_changed_features_make_their_jobs_stale(tmp_path):
    run_sweep(tmp_path, write_npy(tmp_path, FEATURES))
    assert "features:mine" in run_sweep(tmp_path, write_npy(tmp_path, FEATURES[:, 1:])).stderr
    jobs = read_table(tmp_path / "r.h5")
    assert [(job["planned"], job["test_f1"] > 0.95) for job in jobs] == [(1, False), (0, True)]


@pytest.mark.sanitize
def test_predict_requires_matching_features_for_the_new_pairs(tmp_path, reference_results):
    pairs_path = tmp_path / "new.tsv"
    pairs_path.write_text("id\targ1\targ2\n" + "".join(f"{pair['id']}\ta\tb\n" for pair in get_split_pairs("test")))

    def run_predict(values, status):
        option = f"mine={write_hdf5(tmp_path, x=values, id=PAIR_IDS)}"
        return run_discosweep("predict", reference_results, pairs_path, "--features", option, status=status)

    assert "--features mine=FILE" in run_discosweep("predict", reference_results, pairs_path, status=2).stderr
    assert "has 5 columns, but the model was trained on 6" in run_predict(FEATURES[:, 1:], status=2).stderr
    header, *rows = (line.split("\t") for line in run_predict(FEATURES, status=0).stdout.splitlines())
    probabilities = [float(row[header.index(read_table(reference_results)[0]["relation"])]) for row in rows]
    np.testing.assert_allclose(probabilities, read_predictions(reference_results, "test"), atol=1e-4)


def replace_one_value(value):
    values = FEATURES.astype("f8")
    values[4, 2] = value
    return values


def truncate_file(path):
    path.write_bytes(path.read_bytes()[:-3])
    return path


INVALID_FILES = [
    (lambda directory: write_npy(directory, FEATURES[1:]), "1279 rows"),
    (lambda directory: write_npy(directory, np.vstack([FEATURES, FEATURES[:1]])), "1281 rows"),
    (lambda directory: write_npy(directory, FEATURES.T), "transpose"),
    (lambda directory: write_npy(directory, replace_one_value(np.nan)), 'pair "p5" in column 2'),
    (lambda directory: write_npy(directory, replace_one_value(1e300)), "column 2"),
    (lambda directory: write_npy(directory, replace_one_value(-np.inf).astype("f2")), "not finite"),
    (lambda directory: write_npy(directory, FEATURES.astype(object)), "dtype is not float, integer or bool"),
    (lambda directory: write_npy(directory, FEATURES[:, :0]), "the array is empty"),
    (lambda directory: truncate_file(write_npy(directory, FEATURES)), "save it again"),
    (lambda directory: truncate_file(write_hdf5(directory, x=FEATURES)), "not a complete HDF5"),
    (lambda directory: write_hdf5(directory, a=FEATURES, b=FEATURES), 'name it "features"'),
    (lambda directory: write_hdf5(directory, x=FEATURES, id=["p2", *PAIR_IDS[1:]]), 'two rows have the id "p2"'),
    (lambda directory: write_hdf5(directory, x=FEATURES, id=["q", *PAIR_IDS[1:]]), 'no row has the id "p1"'),
    (lambda directory: write_hdf5(directory, x=FEATURES, id=PAIR_IDS[1:]), "not a vector of 1280 ids"),
    (lambda directory: directory / "absent.npy", "cannot read"),
    (lambda directory: directory, "not a readable regular file"),
]


@pytest.mark.parametrize(("create_file", "message"), INVALID_FILES)
def test_invalid_feature_file_is_rejected(tmp_path, create_file, message):
    assert message in run_sweep(tmp_path, create_file(tmp_path), status=2).stderr
    assert not list(tmp_path.glob("r.h5*"))
