"""The HTML page works offline in Chromium, at a phone's width, with markup in names, and during a run."""

import html
import json
import lzma
import re
import shutil

import pandas as pd
import pytest
from discosweep_analysis import cli, load
from support.background_run import BackgroundRun, list_part_files
from support.browser import PHONE_VIEWPORT, launch_chromium, open_page
from support.external import PAIRS
from support.harness import PROGRAM, run_discosweep
from support.programs import Project
from support.released_files import COMPATIBILITY
from support.sweeps import write_sweep

requires_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
MARKUP_NAME = '</script><img src=x onerror="alert(1)"> {{ 1 + 1 }} &amp; <!--'
JOB_COUNT = 104  # more than one page of rows


def write_page(results_path, *options):
    assert cli.main(["html", str(results_path), "--program", str(PROGRAM), *map(str, options)]) == 0
    return results_path.with_suffix(".html")


def read_column(page, name):
    column_number = page.locator("#jobs th").all_text_contents().index(name) + 1
    return page.locator(f"#jobs td:nth-child({column_number})").all_text_contents()


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def page_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("page")
    settings = {"model": ["word", "word+frame"], "seed": f"1..{JOB_COUNT // 2}", "max_epochs": 1, "transe_epochs": 1}
    sweep_path = write_sweep(directory / "sweep.yaml", top={"display_names": {"word+frame": MARKUP_NAME}}, **settings)
    run_discosweep("run", sweep_path, "--out", directory / "study.h5")
    return write_page(directory / "study.h5")


def test_page_contains_report_and_no_corpus_text(page_path):
    report = run_discosweep("report", page_path.with_suffix(".h5"), "--format", "html").stdout
    page_text = page_path.read_text()
    assert re.search("<main>(.*)</main>", report, re.DOTALL)[1] in page_text
    assert not any(pair["arg1"] in page_text or pair["arg2"] in page_text for pair in PAIRS)


@requires_chromium
def test_page_fits_phone_and_shows_markup_as_text(browser, page_path):
    with open_page(browser, page_path, PHONE_VIEWPORT) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"]
        assert MARKUP_NAME in page.locator("#report td").all_text_contents()
        assert set(read_column(page, "model")) == {"word", MARKUP_NAME}
        names = page.locator("figcaption").all_text_contents()
        assert {"seeds", "differences", "learning"} <= set(names) and page.locator("img").count() == len(names)
        for image in page.locator("img").all():
            image.scroll_into_view_if_needed()
            assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 900


@requires_chromium
def test_jobs_are_sorted_filtered_and_paginated(browser, page_path):
    jobs = load(page_path.with_suffix(".h5"))
    expected_scores = sorted(100 * jobs["test_f1"], reverse=True)
    with open_page(browser, page_path) as page:
        for _ in "ascending", "descending":
            page.get_by_role("button", name="test_f1").click()
        scores = read_column(page, "test_f1")
        page.click("#next")
        assert page.text_content("#row-range") == f"101–{JOB_COUNT} of {JOB_COUNT}" and page.is_disabled("#next")
        assert list(map(float, scores + read_column(page, "test_f1"))) == pytest.approx(expected_scores, abs=0.0051)
        for text, expected_jobs in {
            "Model=WORD seed<11": jobs.query("model == 'word' and seed < 11"),
            "seed=2": jobs.query("seed == 2"),
            '"<img src" seed>50': jobs.query("model == 'word+frame' and seed > 50"),
            jobs["id"][7][:8]: jobs[7:8],
            "model=wor": jobs[:0],
        }.items():
            page.fill("#filter", text)
            assert sorted(read_column(page, "id")) == sorted(expected_jobs["id"])


@requires_chromium
def test_page_of_running_sweep_lists_finished_and_waiting_jobs(browser, tmp_path):
    results_path = tmp_path / "running.h5"
    sweep_path = write_sweep(tmp_path / "sweep.yaml", model="word", seed="1..40", max_epochs=20, patience=20)
    with BackgroundRun(sweep_path, results_path, "--workers", 1) as run:
        run.suspend_workers()
        page_path = write_page(results_path)
        assert run.process.poll() is None
        saved_job_count = len(list_part_files(results_path))
    with open_page(browser, page_path) as page:
        statuses = read_column(page, "status")
        assert page.is_visible("#snapshot") and page.locator("img").count() > 0
        assert 2 <= statuses.count("selected") <= saved_job_count
        assert statuses.count("waiting") == 40 - statuses.count("selected") > 0


def test_jobs_of_released_file_agree_with_report(tmp_path):
    results_path = tmp_path / "old.h5"
    results_path.write_bytes(lzma.decompress((COMPATIBILITY / "format-1/import.h5.xz").read_bytes()))
    page_text = write_page(results_path).read_text()
    report = run_discosweep("report", results_path, "--format", "html").stdout
    assert re.search('<section id="f1">.*?</section>', report, re.DOTALL)[0] in page_text
    columns = json.loads(re.search('id="job-columns".*?>(.*?)</script>', page_text)[1])
    jobs = pd.DataFrame({column["name"]: column["values"] for column in columns}).query("status == 'selected'")
    scores = jobs.query("model == 'word'")["test_f1"]
    assert f"{scores.mean():.1f} ± {scores.std():.1f}" in report


def test_page_omits_corpus_text_in_failure_reasons(tmp_path):
    project, sentence = Project(tmp_path), PAIRS[0]["arg1"]
    project.write_script(f'echo "cannot parse: {sentence}" >&2; exit 1')
    project.run_sweep(status=1)
    assert sentence in load(project.results, "failures")["reason"][0]
    page_text = html.unescape(write_page(project.results).read_text())
    assert '"values":["failed"]' in page_text and sentence not in page_text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.h5"], "missing.h5: No such file"),
        (["study.h5", "--out", "study.h5"], "ends in .html"),
        (["study.h5", "--program", "./missing"], "./missing: program not found"),
    ],
)
def test_command_prints_one_error_and_writes_nothing(small_sweep, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(small_sweep.out, "study.h5")
    assert cli.main(["html", *arguments]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [small_sweep.out.read_bytes()]
