"""Times how long Chromium takes to open the HTML page of 10,000 jobs, each trained for one epoch on a few pairs."""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from measure import measure_command
from playwright.sync_api import CDPSession, sync_playwright

DEMO_DIRECTORY = Path(__file__).resolve().parents[2] / "jobs" / "demo"
JOB_COUNT = 10_000
AXES = {
    "relation": ["Temporal", "Contingency"],
    "model": ["word", "word+frame"],
    "hidden": [2, 3, 4, 5, 6],
    "rate": [0.001, 0.003, 0.01, 0.03, 0.1],
    "seed": "1..100",
}
SHORT_TRAINING_SETTINGS = {"max_epochs": 1, "transe_epochs": 0, "frame_dim": 2, "attention": 2}
PAIR_STRIDE = 19
REPETITION_COUNT = 5
MAX_OPEN_SECONDS = 2
# Each expression resolves to a duration in milliseconds, which ends when the next frame has been rendered.
NEXT_FRAME = "new Promise(resolve => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))))"
SORT_ROWS = f"""async () => {{
    const start = performance.now();
    document.querySelector('#jobs th:last-child button').click();
    return await {NEXT_FRAME} - start;
}}"""


def run_sweep(program: Path, directory: Path) -> Path:
    header, *lines = (DEMO_DIRECTORY / "synthetic-pairs.tsv").read_text().splitlines(keepends=True)
    (directory / "pairs.tsv").write_text(header + "".join(lines[::PAIR_STRIDE]))
    data = {
        "pairs": "pairs.tsv",
        "vectors": str(DEMO_DIRECTORY / "synthetic-vectors.txt"),
        "framenet": str(DEMO_DIRECTORY / "synthetic-framenet"),
    }
    sweep = {"data": data, "sweep": AXES | SHORT_TRAINING_SETTINGS, "keep_weights": "none"}
    (directory / "sweep.yaml").write_text(json.dumps(sweep))
    measure_command([program, "run", directory / "sweep.yaml", "--out", directory / "results.h5"])
    return directory / "results.h5"


def read_cpu_seconds(session: CDPSession) -> dict[int, float]:
    """Returns the CPU time of each of the browser's processes, by process id."""
    return {process["id"]: process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"]}


def measure_page(page_path: Path) -> dict[str, list[float]]:
    """Returns the seconds from navigation to the rendered page, and those to sort by id, each in a new context."""
    seconds: dict[str, list[float]] = {"open": [], "open, CPU time of all processes": [], "sort": []}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        session = browser.new_browser_cdp_session()
        for _ in range(REPETITION_COUNT):
            with browser.new_context(offline=True) as context:
                page = context.new_page()
                start_times = read_cpu_seconds(session)
                page.goto(page_path.as_uri())
                seconds["open"].append(page.evaluate(NEXT_FRAME) / 1000)
                cpu_times = (end - start_times.get(pid, 0) for pid, end in read_cpu_seconds(session).items())
                seconds["open, CPU time of all processes"].append(sum(cpu_times))
                if (row_range := page.text_content("#row-range")) != f"1–100 of {JOB_COUNT}":
                    sys.exit(f'the table of jobs shows "{row_range}", expected {JOB_COUNT} jobs')
                seconds["sort"].append(page.evaluate(SORT_ROWS) / 1000)
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/discosweep"))
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as directory:
        results_path = run_sweep(program, Path(directory))
        build = measure_command(
            [sys.executable, "-m", "discosweep_analysis", "html", results_path, "--program", program]
        )
        page_path = results_path.with_suffix(".html")
        print(f"{JOB_COUNT} jobs: {page_path.stat().st_size / 1e6:.1f} MB, written in {build.cpu_seconds:.1f} s CPU")
        seconds_by_name = measure_page(page_path)
    for name, seconds in seconds_by_name.items():
        print(f"{name}: median {statistics.median(seconds):.2f} s, maximum {max(seconds):.2f} s")
    return int(statistics.median(seconds_by_name["open"]) > MAX_OPEN_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
