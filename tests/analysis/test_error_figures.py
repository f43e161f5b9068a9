"""The figures by class, slice and corpus and the confusion matrices show the stored values under the reports' names."""

from itertools import combinations

import pytest
from discosweep_analysis import Results, load, style
from discosweep_analysis.standard import breakdowns, confusion
from support.harness import run_discosweep
from support.imported_study import CLASS_NAMES, run_imported_study
from support.named_corpora import run_corpora, write_parts
from support.plots import assert_text_fits, draw_figures

DISPLAY_NAMES = {"word": "Words", "word+frame": "$F_1$ & frames", "a": "Corpus A", "Temporal": "Time"}


def get_row_labels(axes):
    return [" ".join(label.get_text().split()) for label in axes.get_yticklabels()]


def assert_readable(figure):
    """Asserts that all text is inside `figure`, and that no two cells or tick labels of a heat map overlap."""
    assert_text_fits(figure)
    axes = figure.axes[0]
    with style.use_paper_style():
        for texts in axes.texts, axes.get_xticklabels(), axes.get_yticklabels():
            assert not any(a.overlaps(b) for a, b in combinations([text.get_window_extent() for text in texts], 2))


@pytest.fixture(scope="module")
def wide_study(tmp_path_factory):
    """The results path and the figures of 20 systems on 12 classes."""
    names = [f"roberta-large-variant-{i}" for i in range(19)]
    path = run_imported_study(tmp_path_factory.mktemp("wide"), names)
    with Results(path) as results, style.use_paper_style():
        return path, dict([*breakdowns.draw_figures(results), *confusion.draw_figures(results)])


def test_classes_of_many_systems_fit_one_heat_map(wide_study):
    path, figures = wide_study
    classes, axes = load(path, "classes"), figures["classes"].axes[0]
    assert get_row_labels(axes) == list(classes["system"].unique()) and len(classes) == 20 * 12
    expected_texts = [f"{100 * row.f1:.1f}\n±{100 * row.f1_sd:.1f}" for row in classes.itertuples()]
    assert [text.get_text() for text in axes.texts] == expected_texts
    assert_readable(figures["classes"])


def test_confusion_matrix_of_best_system_has_gold_classes_in_rows(wide_study):
    path, figures = wide_study
    systems = load(path, "systems")
    best_system = systems["system"][systems["dev_f1"].idxmax()]
    cells, axes = load(path, "confusion").query("system == @best_system"), figures["confusion-1"].axes[0]
    assert axes.get_title("left").startswith(best_system) and "confusion-4" not in figures
    assert get_row_labels(axes) == CLASS_NAMES
    counts = {
        (CLASS_NAMES[int(text.get_position()[1])], CLASS_NAMES[int(text.get_position()[0])]): text.get_text()
        for text in axes.texts
    }
    for gold, predicted, pair_count in cells[["gold", "guess", "pairs"]].to_numpy():
        assert float(counts.get((gold, predicted), 0)) == pytest.approx(pair_count, abs=0.5)
    assert_readable(figures["confusion-1"])


def test_slices_and_corpora_show_metric_with_display_names(tmp_path):
    corpora, path = write_parts(tmp_path), tmp_path / "results.h5"
    corpora["a"]["test_on"] = ["c"]
    for name in "ab":
        (tmp_path / f"{name}.tsv").write_text((tmp_path / f"{name}.tsv").read_text().replace("synthetic", name))
    top = {"slices": ["length"], "metric": "accuracy", "display_names": DISPLAY_NAMES, "test": "paired_t"}
    run_corpora(path, corpora, top=top, model=["word", "word+frame"], hidden=[4, 8], max_epochs=2)
    figures = draw_figures(path)
    assert {"differences-pooled", "differences-slices"} <= {name.rstrip("-0123456789") for name in figures}
    assert "accuracy" in figures["differences"].axes[-1].get_xlabel()

    axes = figures["corpora"].axes[0]
    assert axes.get_title("left") == "Time" and get_row_labels(axes) == ["Corpus A", "Corpus A → c", "b", "pooled"]
    (markers,) = (line for line in axes.lines if line.get_label() == "Words")
    scores = [
        score for name in ("systems", "pooled") for score in load(path, name).query("model == 'word'")["accuracy"]
    ]
    assert markers.get_xdata() == pytest.approx([100 * score for score in scores])

    axes, slices = figures["slices"].axes[0], load(path, "slices").query("model == 'word+frame' and test_corpus == 'a'")
    (markers,) = (line for line in axes.lines if line.get_label() == DISPLAY_NAMES["word+frame"])
    assert markers.get_xdata() == pytest.approx(100 * slices["accuracy"].to_numpy())
    assert get_row_labels(axes) == [f"{row.slice} ({row.pairs} pairs)" for row in slices.itertuples()]
    assert_text_fits(figures["slices"])

    report = run_discosweep("report", path, "--format", "html").stdout
    for axes in figures["seeds"].axes:
        assert all(name.replace("&", "&amp;") in report for name in (axes.get_title("left"), *get_row_labels(axes)))
        assert get_row_labels(axes) == ["Words", DISPLAY_NAMES["word+frame"]]
