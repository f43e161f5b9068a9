"""Models that are external programs: their inputs, settings, failures, clean-up and dependencies."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import h5py
import pytest
from sklearn.metrics import f1_score
from support.background_run import BackgroundRun, is_running, read_stat_fields, wait_until
from support.external import get_gold_labels, get_split_pairs, list_comparisons
from support.harness import ROOT, build_mpirun_command, run_discosweep
from support.sweeps import read_table, write_sweep

FRAME_PROGRAM = Path(__file__).with_name("frame_program.py")
TABLE_PLACEHOLDERS = ["{train}", "{dev}", "{test}", "{out}"]
# Shell code that predicts 0.5 for every dev and test pair.
CONSTANT_PREDICTOR = 'awk \'NR == 1 { print "id,probability" } FNR > 1 { print $1 ",0.5" }\' "$2" "$3" > "$4"'


def build_python_command(fault="none", script=FRAME_PROGRAM):
    return [sys.executable, "-S", script, *TABLE_PLACEHOLDERS, fault]


def build_shell_command(code="", *arguments):
    """Returns a command that runs `code` and then CONSTANT_PREDICTOR. `arguments` start at $5."""
    return ["sh", "-c", f"{code}\n{CONSTANT_PREDICTOR}", "sh", *TABLE_PLACEHOLDERS, *arguments]


def write_program_sweep(directory, programs, top=(), **settings):
    settings = {"model": list(programs), "seed": 1} | settings
    return write_sweep(directory / "s.yaml", top={"programs": programs} | dict(top), **settings)


@pytest.fixture(autouse=True)
def scratch_root(tmp_path, monkeypatch):
    """The TMPDIR of the runs."""
    path = tmp_path / "scratch"
    path.mkdir()
    monkeypatch.setenv("TMPDIR", str(path))
    return path


@pytest.fixture
def results(tmp_path):
    return tmp_path / "r.h5"


@pytest.fixture
def run_sweep(results):
    return lambda sweep, *arguments, **options: run_discosweep("run", sweep, "--out", results, *arguments, **options)


def read_logs(results):
    return [path.read_text() for path in Path(f"{results}.logs").glob("*.log")]


def wait_for_hanging_pids(results):
    """Returns the process ids that a hanging program logs: those of its supervisor, itself and its child."""
    pattern = re.compile(r"^pids (\d+) (\d+) (\d+)\n", re.MULTILINE)
    match = wait_until(lambda: pattern.search("".join(read_logs(results))), poll_interval_seconds=0.02)
    return [int(pid) for pid in match.groups()]


def wait_for_exit(pids):
    wait_until(lambda: not any(map(is_running, pids)))


def count_scheduled_jobs(process):
    return int(re.search(r"(\d+) to run", process.stderr)[1])


@pytest.mark.sanitize
def test_program_is_thresholded_on_dev_and_compared_once_with_every_model(tmp_path, results, run_sweep, scratch_root):
    programs = {"frames": build_python_command(), "constant": build_shell_command()}
    run_sweep(write_program_sweep(tmp_path, programs, model=["word", "frames", "constant"], seed="1..2"))
    expected_comparisons = [("constant", "frames"), ("constant", "word"), ("frames", "word")]
    assert list_comparisons(read_table(results, "tests")) == expected_comparisons
    job = next(job for job in read_table(results) if job["model"] == "frames")
    with h5py.File(results) as file:
        dev, test = (file[f"runs/{job['id']}/predictions/{split}"][:] for split in ("dev", "test"))
    dev_labels, test_labels = (get_gold_labels("Temporal", get_split_pairs(split)) for split in ("dev", "test"))
    max_dev_f1 = max(f1_score(dev_labels, dev >= threshold) for threshold in set(dev))
    assert job["threshold"] < 0.25 and job["dev_f1"] == pytest.approx(max_dev_f1) and max_dev_f1 > 0.6
    assert job["test_f1"] == pytest.approx(f1_score(test_labels, test > job["threshold"]))
    columns = "columns id doc arg1 arg2 sense frames1 frames2 label | id doc arg1 arg2 frames1 frames2 |"
    assert columns in (tmp_path / "r.h5.logs" / f"{job['id']}.log").read_text()
    assert not list(scratch_root.iterdir())


def test_settings_are_axes_only_of_the_programs_that_use_them(tmp_path, results, run_sweep):
    metacharacters = "$(touch x); {seed} 'a"
    programs = {
        "a": build_shell_command('echo "<$5>"', "{alpha}|{style}|{{seed}}|{}"),
        "b": build_shell_command('echo "<$5>"', "{Alpha}|{rate}"),
    }
    settings = {"model": ["a", "b", "word"], "alpha": 1, "style": [metacharacters, "007"], "rate": [0.5]}
    run_sweep(write_program_sweep(tmp_path, programs, **settings), "--set", "alpha=0.25,2")
    actual = {(job["model"], job["alpha"], job["style"], job["rate"]) for job in read_table(results)}
    expected = {("a", alpha, style, 0) for alpha in (0.25, 2) for style in (metacharacters, "007")}
    assert actual == expected | {("b", 0.25, "", 0.5), ("b", 2, "", 0.5), ("word", 0, "", 0.5)}
    last_lines = {log.splitlines()[-1] for log in read_logs(results)}
    assert {f"<0.25|{metacharacters}|{{seed}}|{{}}>", "<2|0.5>"} <= last_lines
    assert not (tmp_path / "x").exists()
    assert "alpha" in run_discosweep("report", results).stdout


def test_program_settings_can_be_searched(tmp_path, results, run_sweep):
    programs, top = {"a": build_shell_command("", "{c}", "{n}")}, {"search": {"budget": 4, "racing": False}}
    run_sweep(write_program_sweep(tmp_path, programs, top, c={"log_uniform": [0.01, 1]}, n={"integer": [-5, 5]}))
    jobs = read_table(results)
    assert len({job["c"] for job in jobs}) == 4
    assert all(0.01 <= job["c"] <= 1 and isinstance(job["n"], int) for job in jobs)


@pytest.mark.sanitize
def test_deterministic_program_runs_once_for_each_fold(tmp_path, results, run_sweep):
    programs = {"a": {"command": build_python_command(), "deterministic": True}}
    run_sweep(write_program_sweep(tmp_path, programs, {"folds": 2}, seed="1..4"))
    jobs = read_table(results)
    assert (len(jobs), len(read_logs(results)), len({job["test_f1"] for job in jobs})) == (8, 2, 2)


def test_deterministic_program_fails_new_seeds_when_its_stored_predictions_are_truncated(tmp_path, results, run_sweep):
    sweep = write_program_sweep(tmp_path, {"a": {"command": build_python_command(), "deterministic": True}})
    run_sweep(sweep)
    path = f"shared/{read_table(results)[0]['answers_id']}/dev"
    with h5py.File(results, "r+") as file:
        file[path] = file.pop(path)[:-1]
    assert f"/{path}" in run_sweep(sweep, "--set", "seed=1..2", status=1).stderr
    assert [job["seed"] for job in read_table(results)] == [1]


def test_every_seed_reports_the_log_of_a_failed_deterministic_program(tmp_path, run_sweep):
    programs = {"a": {"command": build_python_command("exception"), "deterministic": True}}
    stderr = run_sweep(write_program_sweep(tmp_path, programs, seed="1..2"), status=1).stderr
    (log_path,) = (tmp_path / "r.h5.logs").iterdir()
    assert len(re.findall(f"no such layer.*{re.escape(str(log_path))}", stderr)) == 2


def test_stop_signal_terminates_the_program_and_fails_no_job(tmp_path, results):
    with BackgroundRun(write_program_sweep(tmp_path, {"a": build_python_command("hang")}), results) as run:
        pids = wait_for_hanging_pids(results)
        run.process.send_signal(signal.SIGUSR1)
        run.wait_for_exit(75)
    wait_for_exit(pids)
    assert re.search(r"failed +0", run_discosweep("status", results).stdout)


def test_tfidf_example_learns_the_multi_class_task(tmp_path, results, run_sweep):
    command = [sys.executable, ROOT / "analysis/examples/tfidf.py", *TABLE_PLACEHOLDERS, "--cost", "{c}"]
    run_sweep(write_program_sweep(tmp_path, {"tfidf": command}, relation="all", c=2))
    assert read_table(results)[0]["test_f1"] > 0.5


REASON_BY_FAULT = {
    "crash": "terminated by signal 11",
    "exception": 'status 1 after printing "ValueError: no such layer"',
    "unbounded_output": "more than 256 MB of output",
    "missing_row": "no row for 1 of the 160 dev pairs",
    "nan": '{out}:5: "nan" is not a probability',
    "missing_file": "without writing the file {out}",
}


@pytest.mark.sanitize
def test_program_fault_fails_only_its_job_and_reports_its_log(tmp_path, results, run_sweep, scratch_root):
    programs, faults = {"a": build_python_command("{fault}")}, [*REASON_BY_FAULT, "none", "long_output"]
    run_sweep(write_program_sweep(tmp_path, programs, model=["a", "word"], fault=faults), status=1)
    assert sorted(job["fault"] for job in read_table(results)) == ["", "long_output", "none"]
    status = run_discosweep("status", results).stdout
    for fault, reason in REASON_BY_FAULT.items():
        (log_path,) = re.findall(rf"{re.escape(reason)}.*({re.escape(str(results))}\.logs/\w+\.log)", status)
        assert f"'{fault}'" in Path(log_path).read_text()
    logs = read_logs(results)
    assert max(map(len, logs)) < 600_000
    assert any("columns" in log and "bytes omitted" in log and log.endswith("final line\n") for log in logs)
    assert not list(scratch_root.iterdir())


def test_hanging_program_fails_at_the_time_limit_and_is_cleaned_up(tmp_path, results, run_sweep, scratch_root):
    hang_unless_seed_2 = '[ "$5" = 2 ] || { setsid sleep 600 & echo pids $PPID $$ $!; sleep 600; }'
    programs = {"a": build_shell_command(hang_unless_seed_2, "{seed}")}
    stderr = run_sweep(write_program_sweep(tmp_path, programs, {"time_limit": 3}, seed="1..2"), status=1).stderr
    assert re.search(r"time_limit.*r\.h5\.logs/", stderr)
    assert [job["seed"] for job in read_table(results)] == [2]
    wait_for_exit(wait_for_hanging_pids(results))
    assert not list(scratch_root.iterdir())


@pytest.mark.parametrize("kills_supervisor", [False, True])
def test_program_and_its_tables_are_removed_after_the_run_is_killed(
    tmp_path, results, run_sweep, scratch_root, kills_supervisor
):
    with BackgroundRun(write_program_sweep(tmp_path, {"a": build_python_command("hang")}), results) as run:
        supervisor_pid, program_pid, child_pid = wait_for_hanging_pids(results)
        assert list(scratch_root.glob("*/train.tsv"))
        worker_pid = int(read_stat_fields(supervisor_pid)[1])
        if kills_supervisor:
            os.kill(worker_pid, signal.SIGSTOP)  # so that the worker cannot clean up either
            os.kill(supervisor_pid, signal.SIGKILL)
            os.kill(child_pid, signal.SIGKILL)
        run.process.kill()
        run.wait_for_exit(-signal.SIGKILL)
    wait_for_exit([worker_pid, supervisor_pid, program_pid, child_pid])
    assert bool(list(scratch_root.iterdir())) == kills_supervisor
    run_sweep(write_program_sweep(tmp_path, {"a": build_shell_command()}))
    assert not list(scratch_root.iterdir())


def test_program_inherits_no_mpi_signal_or_floating_point_state(tmp_path, results, run_sweep, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    probe = "env; grep '^Sig[IB]' /proc/self/status; awk 'BEGIN { print \"subnormal\", (1e-300 / 1e10 > 0) }'; cat"
    sweep = write_program_sweep(tmp_path, {"a": build_shell_command(probe)}, seed="1..2")
    run_sweep(sweep, launcher=build_mpirun_command(2))
    logs = read_logs(results)
    assert len(logs) == 2
    for log in logs:
        assert not re.search(r"^(OMPI_(?!ALLOW)|PMIX_)", log, re.MULTILINE)
        assert "\nOMP_NUM_THREADS=1\n" in log and "\nsubnormal 1\n" in log
        assert [int(mask, 16) & 0x7FFFFFFF for mask in re.findall(r"^Sig\w+:\t(\w+)", log, re.MULTILINE)] == [0, 0]


def test_jobs_become_stale_when_code_is_edited_but_not_when_it_is_moved(tmp_path, results, run_sweep):
    def write_sweep_for_script(directory, script):
        program = {"command": build_python_command(script=script), "files": "config.json"}
        return write_program_sweep(directory, {"a": program})

    old_directory, new_directory = tmp_path / "old", tmp_path / "new"
    old_directory.mkdir()
    (old_directory / "train.py").write_text("import helper\n" + FRAME_PROGRAM.read_text())
    for name in "helper.py", "unrelated.py", "config.json":
        (old_directory / name).write_text("{}\n")
    run_sweep(write_sweep_for_script(old_directory, "train.py"))
    shutil.move(old_directory, new_directory)
    (new_directory / "train.py").rename(new_directory / "fit.py")
    (new_directory / "unrelated.py").write_text("1\n")
    sweep = write_sweep_for_script(new_directory, new_directory / "fit.py")
    assert "1 done, 0 to run" in run_sweep(sweep).stderr
    for stale_count, name in enumerate(["fit.py", "helper.py", "config.json"], 1):
        (new_directory / name).write_text((new_directory / name).read_text() + "\n")
        assert "program:a" in run_sweep(sweep).stderr
        assert [job["planned"] for job in read_table(results)] == [1] + [0] * stale_count


def test_run_keeps_its_version_of_code_that_a_job_overwrites(tmp_path, results, run_sweep):
    directory = tmp_path / "code"
    directory.mkdir()
    (directory / "train.sh").write_text("#!/bin/sh\n. ./predict.sh\necho 'exit 9' | tee train.sh > predict.sh\n")
    (directory / "train.sh").chmod(0o755)
    (directory / "predict.sh").write_text(CONSTANT_PREDICTOR)
    run_sweep(write_program_sweep(directory, {"a": ["train.sh", *TABLE_PLACEHOLDERS]}, seed="1..3"), "--workers", 1)
    assert len(read_table(results)) == 3


def test_placeholders_are_accepted_without_quotes(tmp_path, results, run_sweep):
    sweep = write_program_sweep(tmp_path, {"a": build_shell_command()})
    sweep.write_text(re.sub(r'"(\{\w+\})"', r"\1", sweep.read_text()))
    run_sweep(sweep)
    assert json.dumps("{out}") not in sweep.read_text() and len(read_table(results)) == 1


@pytest.mark.parametrize(
    ("programs", "message"),
    [
        ({"a": "python3 train.py {out}"}, "a list of arguments"),
        ({"a": ["sh", "{trian}", "{out}"]}, "did you mean {train}?"),
        ({"a": ["sh", "{epochs}", "{out}"]}, "max_epochs"),
        ({"a": ["sh", "{train}"]}, 'add the argument "{out}"'),
        ({"a": ["no-such-program", "{out}"]}, "cannot find the program"),
        ({"a": ["sh", "absent.sh", "{out}"]}, "cannot find the script"),
        ({"a": ["./s.yaml", "{out}"]}, "not executable"),
        ({"a": {"command": ["sh", "{out}"], "files": ["absent"]}}, "files: cannot read"),
        ({"a": {"command": ["sh", "{seed}", "{out}"], "deterministic": True}}, "{seed}"),
        ({"word": ["sh", "{out}"]}, '"word" is already'),
    ],
)
def test_invalid_program_is_rejected_with_its_line_number(tmp_path, run_sweep, programs, message):
    stderr = run_sweep(write_program_sweep(tmp_path, programs), status=2).stderr
    assert message in stderr and re.search(r"s\.yaml:\d+: ", stderr)
    assert not list(tmp_path.glob("r.h5*"))


def test_job_stays_valid_when_the_program_writes_files(tmp_path, run_sweep):
    command = build_shell_command('date +%N > "$6"; date +%N >> notes.txt', "--save-to", "model.pt")
    sweep = write_program_sweep(tmp_path, {"mine": {"command": command}})
    assert count_scheduled_jobs(run_sweep(sweep)) == 1
    assert (tmp_path / "model.pt").exists() and count_scheduled_jobs(run_sweep(sweep)) == 0


def test_threshold_is_tuned_and_reported_for_every_model(tmp_path, results, run_sweep):
    def has_threshold_note(process):
        return "thresholded at the value that maximised its dev F1" in " ".join(process.stdout.split())

    builtin_run = run_sweep(write_sweep(tmp_path / "w.yaml", model="word", seed=1))
    program_run = run_sweep(write_program_sweep(tmp_path, {"mine": build_python_command()}))
    assert (has_threshold_note(builtin_run), has_threshold_note(program_run)) == (True, True)
    thresholds = {job["model"]: job["threshold"] for job in read_table(results)}
    assert thresholds["word"] != 0.5 and thresholds["mine"] < 0.25
