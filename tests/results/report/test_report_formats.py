"""The report in each format."""

import csv
import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from support.mock_sweep import RELATIONS, MockSweep, get_only_row, select_rows

SPECIAL_NAMES = ["=SUM(A1)", "a_b&c|d", r"\input{x}%$#^~", '[x]<b>*y*"z"`', "-- 日本語 é", "two\nlines"]
requires_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def create_frames_sweep(relations=RELATIONS):
    sweep = MockSweep(task="implicit")
    sweep.add_model("word", 0.8, relations=relations)
    for dim in (25, 100):
        sweep.add_model("frame", 0.6 + dim / 2000, relations=relations, frame_dim=dim)
        sweep.add_model("word+frame", 0.8 - dim / 9000, relations=relations, baselines=["word", "frame"], frame_dim=dim)
    return sweep


def create_japanese_sweep():
    sweep = MockSweep(task="pseudo-implicit", senses=RELATIONS[:3] * 80, classes=";".join(RELATIONS[:3]))
    sweep.add_model("bow", 0.4, relations=["all"])
    sweep.add_model("rae+pool+diff", 0.6, relations=["all"], baselines=["bow"])
    return sweep


def create_special_name_sweep():
    sweep = MockSweep()
    for name in SPECIAL_NAMES:
        sweep.add_model(name, 0.7, range(2), RELATIONS, baselines=SPECIAL_NAMES[:3])
    return sweep


@pytest.mark.parametrize("create_sweep", [create_frames_sweep, create_japanese_sweep])
@pytest.mark.parametrize("test", ["two_way", "all", "aso"])
def test_text_report_starts_with_summary_and_fits_100_columns(create_sweep, test):
    lines = create_sweep().render_report(test=test).splitlines()
    assert lines[2].startswith("Summary") and " against " in lines[3]
    assert max(map(len, lines)) <= 100


def test_report_contains_score_tables_and_methods_paragraph():
    sweep = create_frames_sweep()
    report, tables = json.loads(sweep.render_report("json")), sweep.compute_tables()
    assert [row["system"] for row in report["f1"]] == ["word", "frame", "word+frame", "random", "always positive"]
    word = get_only_row(tables["systems"], model="word", relation="Temporal")
    assert (report["f1"][0]["Temporal"], report["f1"][0]["Temporal_sd"]) == pytest.approx(
        (100 * word["f1"], 100 * word["f1_sd"])
    )
    assert f"{100 * word['f1']:.1f} ± {100 * word['f1_sd']:.1f}" in sweep.render_report()
    assert get_only_row(report["data"], sense="Temporal")["test_pairs"] == sweep.get_labels("Temporal").sum()
    assert [row["value"] for row in select_rows(report["dimensions"], system="frame")] == [25, 100]
    for expected_text in (
        "5 seeds (1..5)",
        "two-way test",
        "Holm",
        "pairs 0123456789abcdef",
        "implicit",
        "discosweep 9.9",
    ):
        assert expected_text in report["methods"][0]
    assert report["methods"][0].endswith("pairs 0123456789abcdef.")  # revisions are not listed
    assert "post hoc" in json.loads(sweep.render_report("json", alpha=0.1))["methods"][0]


def test_multi_class_report_states_task_and_scores_each_class():
    sweep = create_japanese_sweep()
    report = json.loads(sweep.render_report("json"))
    assert "pseudo-implicit" in report["title"] and "pseudo-implicit" in report["methods"][0]
    stored = get_only_row(sweep.compute_tables()["classes"], model="bow", **{"class": "Expansion"})
    assert report["classes"][0]["Expansion_recall"] == pytest.approx(100 * stored["recall"])
    assert [row["system"] for row in report["macro"]][
        -1
    ] == "always commonest" and "majority class" in sweep.render_report()
    assert (len(report["class_comparisons"]), len(report["confusion"])) == (3, 6)


def test_f1_table_has_one_row_per_relation_with_many_relations():
    sweep = create_frames_sweep([*RELATIONS, "Contingency.Cause", "Expansion.Conjunction"])
    assert len(json.loads(sweep.render_report("json"))["f1"]) == 6 * 5


def test_csv_and_json_have_equal_values():
    sweep = create_frames_sweep()
    report, rows = (
        json.loads(sweep.render_report("json")),
        list(csv.DictReader(io.StringIO(sweep.render_report("csv")))),
    )
    assert all(None not in row and None not in row.values() for row in rows)
    for csv_row, json_row in zip(select_rows(rows, table="comparisons"), report["comparisons"], strict=True):
        assert all(float(csv_row[name]) == json_row[name] for name in ("difference", "low", "high", "p_adjusted"))
        assert (csv_row["a_settings"], csv_row["verdict"]) == (json_row["a_settings"], json_row["verdict"])


def test_special_characters_in_names_are_escaped():
    sweep = create_special_name_sweep()
    assert [row["system"] for row in json.loads(sweep.render_report("json"))["f1"]][:6] == SPECIAL_NAMES
    rows = list(csv.DictReader(io.StringIO(sweep.render_report("csv"))))
    assert [row["system"].removeprefix("'") for row in select_rows(rows, table="f1")][:6] == SPECIAL_NAMES
    assert not any(re.match(r"[=+@]|-\D", cell) for row in rows for cell in row.values())
    markdown = sweep.render_report("markdown")
    assert r"a\_b\&c\|d" in markdown and "<b>" not in markdown
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.MULTILINE):
        assert len({re.sub(r"\\.", "", line).count("|") for line in table.splitlines()}) == 1


def compile_latex(directory, name):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace", timeout=120)
    assert result.returncode == 0, result.stdout[-2000:]
    assert "Float too large" not in result.stdout


@requires_latex
@pytest.mark.parametrize("create_sweep", [create_japanese_sweep, create_special_name_sweep])
def test_latex_report_compiles_standalone(create_sweep, tmp_path):
    (tmp_path / "report.tex").write_text(create_sweep().render_report("latex"))
    compile_latex(tmp_path, "report.tex")


@requires_latex
def test_latex_report_compiles_when_included_in_paper(tmp_path):
    (tmp_path / "report.tex").write_text(create_frames_sweep().render_report("latex"))
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{report}\label{after}x"
    (tmp_path / "paper.tex").write_text(paper + r"\end{document}")
    compile_latex(tmp_path, "paper.tex")
    assert "after" in (tmp_path / "paper.aux").read_text()


def test_html_report_has_one_section_per_block_and_keeps_names_as_text():
    sweep = create_special_name_sweep()
    document = sweep.render_report("html")
    main = ElementTree.fromstring(document[document.index("<main>") : document.index("</body>")])
    report = json.loads(sweep.render_report("json"))
    assert [section.get("id") for section in main.iter("section")] == list(report)[1:]
    rows = [[cell.text for cell in row] for row in main.findall("section[@id='f1']//tbody/tr")]
    assert [row[0] for row in rows[:6]] == [name.replace("\n", " ") for name in SPECIAL_NAMES]
    assert rows[0][1] == "{Comparison:.1f} ± {Comparison_sd:.1f}".format(**report["f1"][0])
