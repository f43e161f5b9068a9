"""The main table, the metric, display names and the methods paragraph."""

import json
import lzma
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from support.harness import ROOT, run_discosweep
from support.mock_sweep import RELATIONS, MockSweep, get_only_row, run_reference_two_way_test, select_rows
from support.sweeps import read_table, write_sweep

PAPER = r"""\documentclass[11pt,twocolumn]{article}\usepackage[a4paper,margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{booktabs,graphicx}\usepackage[T1]{fontenc}\begin{document}Text.\input{table}\end{document}"""
SENSES = [f"{relation}.Subtype-number-{i}" for relation in RELATIONS for i in range(3)]


def create_sweep(**metadata):
    sweep = MockSweep(pair_count=600, document_count=30, **metadata)
    for name, accuracy in [("base", 0.75), ("strong", 0.95), ("similar", 0.75), ("weak", 0.55)]:
        sweep.add_model(name, accuracy, relations=RELATIONS[:2], baselines=["base"] if name == "strong" else None)
    return sweep


def create_large_sweep():
    sweep = MockSweep(senses=SENSES * 20)
    for i in range(20):
        sweep.add_model(f"model_{i}&co", 0.6 + i / 60, range(2), SENSES)
    return sweep


def test_main_table_marks_equal_corrected_verdicts_against_baseline():
    sweep = create_sweep()
    report = json.loads(sweep.render_report("json", b="base"))
    tests = report["comparisons"] + report["exploratory"]
    assert (len(report["comparisons"]), len(report["exploratory"])) == (2, 4)
    for test in tests:
        assert get_only_row(report["main"], system=test["a"])[f"{test['relation']}_verdict"] == test["verdict"]
    lines = sweep.render_report("latex", table="main", b="base").splitlines()
    rows = {line.split(" &")[0]: line for line in lines if " & " in line}
    counts = {name: [row.count(text) for text in (r"\textbf", r"\dagger", r"\ddagger")] for name, row in rows.items()}
    assert [counts[name] for name in ("base", "strong", "similar", "weak")] == [[0] * 3, [2, 2, 0], [0] * 3, [0, 0, 2]]
    strong = get_only_row(report["main"], system="strong")
    assert r"\textbf{{{Comparison:.1f}}} $\pm$ {Comparison_sd:.1f}".format(**strong) in rows["strong"]
    (caption,) = (line for line in lines if line.startswith(r"\caption"))
    assert (
        all(text in caption for text in ("5 seeds", "than base", "Holm", "post hoc")) and r"\label{tab:main}" in lines
    )


def test_main_table_uses_the_only_declared_baseline_by_default():
    rows = json.loads(create_sweep().render_report("json", table="main"))["main"]
    assert [row["system"] for row in select_rows(rows, Comparison_verdict="better")] == ["strong"]
    assert get_only_row(rows, system="weak")["Comparison_verdict"] == ""


def test_baseline_has_same_reported_settings_as_each_system():
    sweep = MockSweep()
    for dimension in (10, 20):
        sweep.add_model("a", 0.7, word_dim=dimension)
        sweep.add_model("b", 0.7, word_dim=dimension)
    for baseline, expected in [("b", [(10, 10), (20, 20)]), ("b:word_dim=10", [(10, 10), (20, 10), (20, 10)])]:
        tests = select_rows(sweep.compute_tables(b=baseline)["tests"], against_baseline=1, test="two_way")
        assert sorted((int(test["a_system"][-2:]), int(test["b_system"][-2:])) for test in tests) == expected


def test_methods_paragraph_does_not_call_separately_reported_axes_a_search():
    sweep = MockSweep()
    for dimension, hidden in [(10, 1), (10, 2), (20, 1), (20, 2)]:
        sweep.add_model("a", 0.7, word_dim=dimension, hidden=hidden)
    expected = "We report separately on word_dim in {10, 20}. The search space was hidden in {1, 2}."
    assert expected in sweep.render_unwrapped_report(table="methods")


def test_unknown_table_and_baseline_are_rejected_with_valid_names():
    assert "comparisons" in create_sweep().run_driver(status=2, format="text", table="nothing").stderr
    assert "base" in create_sweep().run_driver(status=2, format="text", b="bse").stderr


def test_wide_tables_fit_100_columns_with_12_classes_or_20_systems():
    text = create_large_sweep().render_report(table="main")
    assert max(map(len, text.splitlines())) <= 100 and text.count("±") == 20 * 12 + 1
    sweep = MockSweep(senses=SENSES * 20, classes=";".join(SENSES))
    for seed in (1, 2):
        sweep.add_job("model", seed, np.eye(12)[sweep.rng.integers(0, 12, 240)], "all")
    assert max(map(len, sweep.render_report().splitlines())) <= 100


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(("create", "environment"), [(create_sweep, "table"), (create_large_sweep, "table*")])
def test_main_table_fits_a_two_column_paper(create, environment, tmp_path):
    table = create().render_report("latex", table="main")
    assert rf"\begin{{{environment}}}" in table
    (tmp_path / "table.tex").write_text(table)
    (tmp_path / "paper.tex").write_text(PAPER)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
    assert result.returncode == 0 and not re.search("Float too large|Overfull", result.stdout), result.stdout[-2000:]
    assert "tab:main" in (tmp_path / "paper.aux").read_text()


def test_accuracy_is_tested_by_the_two_way_test():
    sweep = MockSweep(metric="accuracy")
    a, b = sweep.add_model("a", 0.6, relations=["all"], baselines=["b"]), sweep.add_model("b", 0.5, relations=["all"])
    gold = [RELATIONS.index(sense) for sense in sweep.senses]
    is_a_correct, is_b_correct = a.argmax(-1) == gold, b.argmax(-1) == gold
    expected = run_reference_two_way_test(
        lambda mask: is_a_correct[:, mask].mean(1) - is_b_correct[:, mask].mean(1), sweep.documents
    )
    tables = sweep.compute_tables()
    test = get_only_row(tables["tests"], family="models", test="two_way")
    assert {name: test[name] for name in expected} == pytest.approx(expected, rel=1e-9)
    assert get_only_row(tables["systems"], model="a")["accuracy_sd"] == pytest.approx(is_a_correct.mean(1).std(ddof=1))


@pytest.mark.parametrize(("metric", "expected"), [("macro_f1", "hidden=1"), ("accuracy", "hidden=2")])
def test_configuration_is_selected_on_the_metric(metric, expected):
    sweep = MockSweep(metric=metric)
    for hidden, scores in [(1, {"dev_f1": 0.6, "dev_accuracy": 0.5}), (2, {"dev_f1": 0.5, "dev_accuracy": 0.6})]:
        sweep.add_job("a", 1, sweep.draw_predictions("all", 0.5), "all", scores=scores, hidden=hidden)
    assert sweep.compute_tables()["systems"][0]["settings"] == expected


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    directory = tmp_path_factory.mktemp("paper")
    top = {"display_names": {"word": "Words & <more>", "Temporal": "Time"}, "metric": "accuracy"}
    sweep = write_sweep(directory / "sweep.yaml", top=top, relation="all", model=["word", "frame"], hidden=[4, 9])
    run_discosweep("run", sweep, "--out", directory / "r.h5", "--workers", 1)
    return directory / "r.h5"


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("format_name", "expected"),
    [("text", "Words & <more>"), ("latex", r"Words \& \textless{}more"), ("html", "Words &amp; &lt;more&gt;")],
)
def test_display_names_replace_stored_names_for_people(results, format_name, expected):
    report = run_discosweep("report", results, "--format", format_name, "--baseline", "word").stdout
    assert f"than {expected}" in report and "Time" in report and "Temporal" not in report


def test_json_keeps_stored_names(results):
    report = json.loads(run_discosweep("report", results, "--format", "json", "--table", "main").stdout)
    assert [row["system"] for row in report["main"]] == ["random", "always commonest", "word", "frame"]


def test_methods_paragraph_names_design_and_citations(results):
    (methods,) = json.loads(run_discosweep("report", results, "--format", "json").stdout)["methods"]
    selected = get_only_row(read_table(results, "summary/systems"), model="word")["settings"]
    expected_texts = ["synthetic-pairs.tsv", "word and frame", "hidden in {4, 9}", "rate = 0.01", "mean dev accuracy"]
    assert [text for text in [*expected_texts, f"{selected} for word", "(Holm, 1979)"] if text not in methods] == []
    references = json.loads(run_discosweep("report", results, "--format", "json", "--table", "references").stdout)
    assert [text.split()[0] for text in references["references"]] == ["Baker,", "Bordes,", "Holm.", "Kingma", "Li"]


def test_dev_accuracy_is_computed_for_a_file_without_it(results, tmp_path):
    copy = shutil.copy(results, tmp_path / "r.h5")
    with h5py.File(copy, "r+") as file:
        del file["jobs/dev_accuracy"]
    flags = ["--table", "systems", "--format", "json"]
    assert run_discosweep("report", copy, *flags).stdout == run_discosweep("report", results, *flags).stdout


def test_user_attribute_named_metric_in_a_released_file_is_not_interpreted(tmp_path):
    path = tmp_path / "r.h5"
    path.write_bytes(lzma.decompress((ROOT / "tests/compatibility/format-1/binary.h5.xz").read_bytes()))
    expected = run_discosweep("report", path).stdout
    with h5py.File(path, "r+") as file:
        file.attrs["metric"] = "my own note"
    assert run_discosweep("report", path).stdout == expected


def test_metric_option_is_disclosed(results):
    flags = ["--metric", "macro_f1", "--table", "methods", "--format", "json"]
    assert "metric (earlier accuracy; now macro_f1)" in run_discosweep("report", results, *flags).stdout
    assert "macro_f1 or accuracy" in run_discosweep("report", results, "--metric", "auc", status=2).stderr
