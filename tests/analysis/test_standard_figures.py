"""The figures show the stored values for every kind of results file, and the command rejects invalid files."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from discosweep_analysis import BadInput, cli, labels, load, style
from matplotlib.text import Text
from PIL import Image
from support.harness import run_discosweep
from support.japanese import SAMPLE_DIRECTORY
from support.plots import assert_text_fits, draw_figures, run_discosweep_plot
from support.sweeps import DATA, read_table, write_sweep

UNUSUAL_NAMES = ["$x^2$ & y_1 $\\oops{", "日本語の単語ベクトル", "a_very_long_name_" * 6]
DEFAULT_FIGURE_NAMES = {"seeds", "differences", "differences-chance", "learning", "loss", "budget"}


def run_sweep(directory, *flags, **settings):
    results_path = directory / "results.h5"
    run_discosweep("run", write_sweep(directory / "sweep.yaml", **settings), "--out", results_path, *flags)
    return results_path


def get_lines_by_label(axes):
    return {line.get_label(): line for line in axes.lines}


def select_rows(results_path, table_name, **column_values):
    return [row for row in read_table(results_path, table_name) if column_values.items() <= row.items()]


def approximate_percentages(rows, column):
    assert rows
    return pytest.approx([100 * row[column] for row in rows])


def remove_whitespace(text):
    return "".join(text.split())


@pytest.fixture(scope="module")
def results_path(tmp_path_factory):
    settings = {"relation": ["Temporal", "Contingency"], "frame_dim": [4, 8], "max_epochs": 8}
    return run_sweep(tmp_path_factory.mktemp("plots"), top={"margin": "5%"}, **settings)


@pytest.fixture(scope="module")
def figures(results_path):
    return draw_figures(results_path)


@pytest.mark.parametrize(
    ("name", "group"), [("jobs", "jobs"), ("tests", "tests"), ("data", "summary/data"), ("examples/dev",) * 2]
)
def test_load_returns_table_with_string_columns(results_path, name, group):
    with h5py.File(results_path):  # as in a notebook that already has the file open
        table = load(results_path, name)
    pd.testing.assert_frame_equal(table, pd.DataFrame(read_table(results_path, group)), check_dtype=False)
    assert "str" in set(map(str, table.dtypes)) and "object" not in set(map(str, table.dtypes))


def test_load_distinguishes_empty_table_from_invalid_name(results_path):
    assert load(results_path, "failures").empty
    for name in "test", "runs", "jobs/id":
        with pytest.raises(BadInput, match=f'"{name}" is not a table'):
            load(results_path, name)


def test_seeds_figure_shows_stored_scores_and_baselines(results_path, figures):
    axes = figures["seeds"].axes[1]
    assert axes.get_title("left") == "Contingency"
    lines, row_labels = get_lines_by_label(axes), [label.get_text() for label in axes.get_yticklabels()]
    scores, systems, baselines = (
        select_rows(results_path, f"summary/{name}", test_set="Contingency")
        for name in ("scores", "systems", "baselines")
    )
    assert lines["seed"].get_xdata() == approximate_percentages(scores, "f1")
    assert [row_labels[round(y)] for y in lines["seed"].get_ydata()] == [score["system"] for score in scores]
    assert lines["mean"].get_xdata() == approximate_percentages(systems, "f1")
    baseline_positions = [lines[name].get_xdata()[0] for name in ("random", "always positive")]
    assert baseline_positions == approximate_percentages(baselines, "f1")


def assert_differences(axes, interval_rows, verdict_rows):
    segments = (segment for collection in axes.collections for segment in collection.get_segments())
    _, lows, highs = zip(*sorted((y, low, high) for (low, y), (high, _) in segments), strict=True)
    assert list(lows) == approximate_percentages(interval_rows, "low")
    assert list(highs) == approximate_percentages(interval_rows, "high")
    markers = (
        (y, x, label)
        for label, line in get_lines_by_label(axes).items()
        if label[0] != "_"
        for x, y in line.get_xydata()
    )
    _, differences, verdicts = zip(*sorted(markers), strict=True)
    assert list(differences) == approximate_percentages(interval_rows, "difference")
    assert list(verdicts) == [row["verdict"] for row in verdict_rows]
    assert [" ".join(label.get_text().split()) for label in axes.get_yticklabels()] == [
        f"{row['a']} − {row['b']}" for row in interval_rows
    ]


def test_differences_figure_shows_stored_intervals_and_verdicts(results_path, figures):
    for name, family in ("differences", "models"), ("differences-chance", "chance"):
        rows = select_rows(results_path, "tests", test_set="Temporal", test="two_way", family=family)
        assert_differences(figures[name].axes[0], rows, rows)


def test_differences_figure_shows_verdicts_of_configured_test(tmp_path):
    path = run_sweep(tmp_path, top={"test": "sign_flip"}, max_epochs=10)
    two_way, sign_flip = (select_rows(path, "tests", test=test, family="chance") for test in ("two_way", "sign_flip"))
    assert [row["verdict"] for row in two_way] != [row["verdict"] for row in sign_flip]
    assert_differences(draw_figures(path)["differences-chance"].axes[0], two_way, sign_flip)


def test_curves_show_stored_values(results_path, figures):
    selection = {"test_set": "Contingency", "system": "word+frame"}
    for figure_name, table_name, x_column, y_column in (
        ("dimension-frame_dim", "dimensions", "value", "f1"),
        ("budget", "budget", "runs", "dev_f1"),
    ):
        curve = get_lines_by_label(figures[figure_name].axes[1])["word+frame"]
        rows = select_rows(results_path, f"summary/{table_name}", **selection)
        assert list(curve.get_xdata()) == [row[x_column] for row in rows]
        assert list(curve.get_ydata()) == approximate_percentages(rows, y_column)
    (job,) = select_rows(results_path, "summary/chosen", seed=1, **selection)
    curve = get_lines_by_label(figures["learning"].axes[1])["word+frame"]
    with h5py.File(results_path) as file:
        assert curve.get_ydata() == pytest.approx(100 * file[f"runs/{job['id']}/history/dev_f1"][:])
    assert curve.get_ydata()[curve.get_markevery()] == pytest.approx([max(curve.get_ydata())])


def test_each_model_has_same_distinct_marker_in_all_figures(figures):
    budget, dimension = (get_lines_by_label(figures[name].axes[0]) for name in ("budget", "dimension-frame_dim"))
    assert budget["word+frame"].get_marker() == dimension["word+frame"].get_marker()
    assert len({line.get_marker() for line in budget.values()}) == 3


@pytest.mark.parametrize(
    ("settings", "flags", "expected_names"),
    [
        ({"folds": 3, "seed": "1..2"}, [], DEFAULT_FIGURE_NAMES),
        (
            {"relation": "all"},
            [],
            DEFAULT_FIGURE_NAMES | {"differences-classes", "classes", "confusion-1", "confusion-2", "confusion-3"},
        ),
        ({"seed": 1}, [], DEFAULT_FIGURE_NAMES - {"budget"}),
        ({"word_dim": [4, 8]}, [], DEFAULT_FIGURE_NAMES | {"dimension-word_dim"}),
        ({}, ["--shard", "0/2"], DEFAULT_FIGURE_NAMES - {"differences", "differences-chance"}),
    ],
    ids=["folds", "multi_class", "one_seed", "dimensions", "shard"],
)
def test_figures_are_drawn_for_each_kind_of_sweep(tmp_path, settings, flags, expected_names):
    figures = draw_figures(run_sweep(tmp_path, *flags, **settings))
    assert figures.keys() == expected_names
    assert ("shard" in figures["seeds"].get_suptitle()) == bool(flags)
    assert_text_fits(figures["seeds"])


def test_learning_figure_omits_model_without_history(results_path, tmp_path):
    path = shutil.copy(results_path, tmp_path)
    with h5py.File(path, "r+") as file:
        for job in select_rows(results_path, "jobs", model="word"):
            del file[f"runs/{job['id']}/history"]
    assert list(get_lines_by_label(draw_figures(path)["learning"].axes[0])) == ["frame", "word+frame"]


def test_svm_history_is_plotted_by_cost(tmp_path):
    path = tmp_path / "results.h5"
    run_discosweep("run", SAMPLE_DIRECTORY / "sample.yaml", "--set", "model=bow", "--set", "seed=1", "--out", path)
    figures = draw_figures(path)
    assert "learning" not in figures
    with h5py.File(path) as file:
        (job,) = file["runs"].values()
        assert get_lines_by_label(figures["cost"].axes[0])["bow"].get_xdata() == pytest.approx(job["history/cost"][:])


def test_labels_are_complete_and_fit_with_many_unusual_names(tmp_path):
    vector_paths = [tmp_path / name for name in UNUSUAL_NAMES]
    for i, vector_path in enumerate(vector_paths):
        vector_path.write_text(Path(DATA["vectors"]).read_text().replace("0.1", f"0.{i + 2}"))
    path = run_sweep(tmp_path, data={"vectors": vector_paths}, model="word", word_dim=list(range(2, 11)), seed="1..2")
    figures, systems = draw_figures(path), set(map(remove_whitespace, load(path, "systems")["system"]))
    assert len(systems) == 27
    assert all(any(remove_whitespace(name) in system for system in systems) for name in UNUSUAL_NAMES)
    for kind in "seeds", "budget":
        pages = [figure for name, figure in figures.items() if name.startswith(f"{kind}-")]
        assert systems <= {remove_whitespace(text.get_text()) for page in pages for text in page.findobj(Text)}
        assert_text_fits(pages[0])
        assert_text_fits(pages[-1])


def test_file_name_is_sanitised_when_setting_name_contains_path():
    assert [name for name, _ in labels.assign_file_names("dimension-../a_dim", [None])] == ["dimension-___a_dim"]


def test_command_writes_print_quality_files(tmp_path):
    output_directory = tmp_path / "new" / "figures"
    result = run_discosweep_plot(run_sweep(tmp_path, model="word", seed=1), "--out", output_directory)
    assert result.stderr == "" and set(result.stdout.splitlines()) == set(map(str, output_directory.iterdir()))
    image = Image.open(output_directory / "seeds.png")
    assert image.width == pytest.approx(300 * style.COLUMN_WIDTH_INCHES, abs=1) and np.asarray(image).std() > 0
    pdf = (output_directory / "seeds.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.h5", "No such file"),
        ("directory", "Is a directory"),
        ("text.h5", "not a valid HDF5 file"),
        ("truncated.h5", "not a valid HDF5 file"),
        ("foreign.h5", "not a discosweep results file"),
        ("newer.h5", "format_version is 99"),
        ("killed.h5", "not merged"),
        ("rerun.h5", "not merged"),
    ],
)
def test_command_prints_one_error_for_invalid_file(results_path, tmp_path, capsys, name, cause):
    (tmp_path / "directory").mkdir()
    (tmp_path / "text.h5").write_text("sweep:\n")
    (tmp_path / "truncated.h5").write_bytes(results_path.read_bytes()[:50_000])
    h5py.File(tmp_path / "foreign.h5", "w").close()
    with h5py.File(shutil.copy(results_path, tmp_path / "newer.h5"), "r+") as file:
        file.attrs["format_version"] = 99
    shutil.copy(results_path, tmp_path / "rerun.h5")
    for part_directory in tmp_path / "killed.h5.parts", tmp_path / "rerun.h5.parts":
        part_directory.mkdir()
        (part_directory / "study-plan").touch()
    assert cli.main([str(tmp_path / name), "--out", str(tmp_path / "out")]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert name in message and cause in message and not (tmp_path / "out").exists()
