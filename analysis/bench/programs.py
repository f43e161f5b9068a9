"""Measures what discosweep adds to a program's job: observing its files, and calling a function.

Optuna and HyperQueue are measured too if this Python has them. HyperQueue opens ports, so run this script in a network
namespace that has only loopback: unshare -rn sh -c 'ip link set lo up && python programs.py build/discosweep'.
"""

import argparse
import importlib.util
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import measure_command

DEMO_PAIRS = Path(__file__).resolve().parents[2] / "jobs/demo/synthetic-pairs.tsv"
TASK_COUNT = 2000
MAX_OVERHEAD_MS, MAX_OBSERVATION_PERCENT = 1.2, 5
FUNCTION_SOURCE = "def train(job):\n    return [0.5] * len(job.dev), [0.5] * len(job.test)\n"
SCRIPT_SOURCE = """import sys
import sklearn.linear_model
ids = [line.split("\\t")[0] for path in sys.argv[1:3] for line in list(open(path))[1:]]
open(sys.argv[3], "w").write("id,probability\\n" + "".join(f"{id},0.5\\n" for id in ids))
"""
OPTUNA_SOURCE = f"""import time, optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
optuna.logging.disable_default_handler()
study = optuna.create_study(storage=JournalStorage(JournalFileBackend("journal.log")))
start = time.perf_counter()
study.optimize(lambda trial: 0.5, n_trials={TASK_COUNT})
print(time.perf_counter() - start)
"""
HYPERQUEUE_SOURCE = f"""import time
from hyperqueue import Job, LocalCluster
with LocalCluster() as cluster:
    cluster.start_worker()
    client, job = cluster.client(), Job()
    for _ in range({TASK_COUNT}):
        job.program(["true"], stdout=None, stderr=None)
    start = time.perf_counter()
    client.wait_for_jobs([client.submit(job)])
    print(time.perf_counter() - start)
"""


def time_sweep(executable: Path, program: dict[str, object], job_count: int, worker_count: int) -> float:
    """Returns the wall-clock seconds of a whole run, from reading the corpus to the tested report."""
    with tempfile.TemporaryDirectory() as directory:
        sweep = {"relation": "Temporal", "model": "mine", "seed": f"1..{min(job_count, 10)}"}
        if job_count > 10:
            program, sweep = program | {"settings": {"trial": 0}}, sweep | {"trial": f"1..{job_count // 10}"}
        content = {"data": {"pairs": str(DEMO_PAIRS)}, "programs": {"mine": program}, "sweep": sweep}
        Path(directory, "sweep.yaml").write_text(json.dumps(content))
        Path(directory, "function.py").write_text(FUNCTION_SOURCE)
        start = time.perf_counter()
        command = [str(executable), "run", "sweep.yaml", "--workers", str(worker_count)]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
        return time.perf_counter() - start


def time_source(source: str) -> float:
    """Returns the seconds that the Python program `source` prints last."""
    with tempfile.TemporaryDirectory() as directory:
        process = subprocess.run([sys.executable, "-c", source], cwd=directory, check=True, capture_output=True)
        return float(process.stdout.split()[-1])


def measure_per_job(timer: Callable[[], float]) -> tuple[float, float]:
    """Returns the milliseconds for each job of the time that `timer` gives, and of all CPU time of its processes."""
    before = os.times()
    seconds = timer()
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return 1000 * seconds / TASK_COUNT, 1000 * cpu_seconds / TASK_COUNT


def measure_dispatch(executable: Path, repeat_count: int) -> bool:
    """Returns whether the target is met."""
    function: dict[str, object] = {"function": "function.py:train", "python": sys.executable}
    timers: dict[str, Callable[[], float]] = {
        "discosweep, 1 worker": lambda: time_sweep(executable, function, TASK_COUNT, 1),
        "discosweep, 2 workers": lambda: time_sweep(executable, function, TASK_COUNT, 2),
    }
    if importlib.util.find_spec("optuna"):
        timers["Optuna, journal file"] = lambda: time_source(OPTUNA_SOURCE)
    if importlib.util.find_spec("hyperqueue") and [name for _, name in socket.if_nameindex()] == ["lo"]:
        timers["HyperQueue"] = lambda: time_source(HYPERQUEUE_SOURCE)
    rounds = [{name: measure_per_job(timer) for name, timer in timers.items()} for _ in range(repeat_count)]
    for name in timers:
        wall_times, cpu_times = zip(*(measured[name] for measured in rounds), strict=True)
        wall_ms, cpu_ms = statistics.median(wall_times), statistics.median(cpu_times)
        range_text = f"{min(wall_times):.2f} to {max(wall_times):.2f}"
        print(f"{name + ':':<24} {wall_ms:.2f} ms a job ({range_text}), {cpu_ms:.2f} CPU ms")
    return statistics.median(measured["discosweep, 2 workers"][0] for measured in rounds) <= MAX_OVERHEAD_MS


def measure_observation(executable: Path, repeat_count: int) -> bool:
    """Runs the script with and without the preload library. Returns whether the target is met."""
    cpu_seconds: dict[bool, list[float]] = {True: [], False: []}
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "script.py").write_text(SCRIPT_SOURCE)
        # The dynamic linker counts as a static binary, so nothing that it starts is observed.
        linker = next(word for word in Path("/proc/self/maps").read_text().split() if "/ld-linux" in word)
        for repeat in range(repeat_count):
            for is_observed in cpu_seconds:
                command = [linker] * (not is_observed) + ["/usr/bin/env", sys.executable, "script.py"]
                program = {"command": [*command, "{dev}", "{test}", "{out}"]}
                sweep = {"relation": "Temporal", "model": "mine", "seed": 1}
                content = {"data": {"pairs": str(DEMO_PAIRS)}, "programs": {"mine": program}, "sweep": sweep}
                Path(directory, "sweep.yaml").write_text(json.dumps(content))
                arguments = ["run", "sweep.yaml", "--out", f"{repeat}-{is_observed}.h5"]
                measurement = measure_command([executable, *arguments], working_directory=Path(directory))
                cpu_seconds[is_observed].append(measurement.cpu_seconds)
    ratios = [a / b for a, b in zip(cpu_seconds[True], cpu_seconds[False], strict=True)]
    percent = 100 * (statistics.median(ratios) - 1)
    observed, unobserved = (statistics.median(times) for times in cpu_seconds.values())
    print(f"importing scikit-learn: {observed:.3f} CPU s observed, {unobserved:.3f} unobserved; paired {percent:+.1f}%")
    return percent <= MAX_OBSERVATION_PERCENT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the discosweep executable")
    parser.add_argument("--only", choices=["dispatch", "observation"])
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    benchmarks = {"dispatch": measure_dispatch, "observation": measure_observation}
    executable = options.program.resolve()
    results = [run(executable, options.repeats) for name, run in benchmarks.items() if options.only in (None, name)]
    sys.exit(0 if all(results) else "a target was missed")


if __name__ == "__main__":
    main()
