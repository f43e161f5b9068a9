import os
import pty
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support.background_run import (
    filter_by_process_name,
    list_part_files,
    read_finished_jobs,
    read_proc_file,
    send_signal,
    wait_until,
)
from support.harness import ROOT, run_discosweep
from support.resource_probe import declare_probe, list_concurrent_records, read_records
from support.slurm import start_slurm_cluster
from support.sweeps import assert_same_results, read_table, write_sweep

pytestmark = pytest.mark.slurm
SPECIAL_CHARACTERS = 'it\'s "$odd" `a` *;%j é'
SETTINGS = {"seed": "1..20", "max_epochs": 60, "patience": 60}


@pytest.fixture(scope="module")
def slurm():
    with start_slurm_cluster() as slurm:
        yield slurm


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reference")
    return directory / "r.h5", run_discosweep(
        "run", write_sweep(directory / "r.yaml", **SETTINGS), cwd=directory
    ).stdout


@pytest.fixture
def study_directory(tmp_path, slurm):
    directory = tmp_path / "my study"
    (directory / SPECIAL_CHARACTERS).mkdir(parents=True)
    write_sweep(directory / SPECIAL_CHARACTERS / "s 1.yaml", **SETTINGS)
    yield directory
    for log in directory.glob("slurm-*.out"):
        print(log.name, log.read_text())
    slurm("scancel", "--partition=main")
    slurm.wait_until_queue_is_empty()


def suspend_workers(slurm, worker_count, condition):
    suspended_pids = slurm.list_workers(worker_count)
    wait_until(condition)
    send_signal(suspended_pids, signal.SIGSTOP)
    return suspended_pids


def get_node_name(pid):
    return next(item for item in read_proc_file(pid, "environ").split("\0") if item.startswith("SLURMD_NODENAME="))


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_job_requeues_itself_and_finishes(slurm, study_directory, reference, launcher):
    out = study_directory / SPECIAL_CHARACTERS / "r 1.h5"
    # With this time limit, SLURM sends the warning signal at its next check, within 30 s.
    options = {"srun": ["--ntasks=4", "--time=3"], "mpirun": ["--nodes=2", "--cpus-per-task=2"]}[launcher]
    job = slurm(
        "sbatch",
        "--parsable",
        *options,
        ROOT / "jobs/sweep.sbatch",
        f"{SPECIAL_CHARACTERS}/s 1.yaml",
        "--out",
        out,
        cwd=study_directory,
        env={"DISCOSWEEP_LAUNCHER": launcher},
    )
    suspended_pids = suspend_workers(slurm, 4, lambda: list_part_files(out))
    assert sorted(map(get_node_name, suspended_pids)) == ["SLURMD_NODENAME=n1"] * 2 + ["SLURMD_NODENAME=n2"] * 2
    if launcher == "mpirun":
        slurm("scancel", "--batch", "--signal=USR1", job)
    slurm.wait_for_requeue(job)
    slurm("scontrol", "update", f"JobId={job}", "TimeLimit=60")
    saved_jobs = read_finished_jobs(out)
    assert 0 < len(saved_jobs) < 60 and not out.exists() and not slurm.list_workers()

    slurm.wait_until_queue_is_empty()
    assert slurm.get_job_info(job).items() >= {"JobState": "COMPLETED", "Restarts": "1"}.items()
    log = (study_directory / f"slurm-{job}.out").read_text()
    assert log.count("stopped by a signal") == 1 and f"{len(saved_jobs)} done, {60 - len(saved_jobs)} to run" in log
    assert reference[1].splitlines()[-1] in log
    assert saved_jobs.items() <= read_finished_jobs(out).items()
    assert_same_results(out, reference[0])


def test_array_is_merged_after_requeue_and_extended(slurm, study_directory, reference):
    out = study_directory / SPECIAL_CHARACTERS / "r 1.h5"
    submit = [ROOT / "jobs/submit-array"], [f"{SPECIAL_CHARACTERS}/s 1.yaml", f"{SPECIAL_CHARACTERS}/r 1.h5"]
    array, merge = slurm(*submit[0], 2, *submit[1], "--set", "seed=1..16", cwd=study_directory).split()
    suspend_workers(slurm, 4, lambda: True)
    slurm("scancel", "--batch", "--signal=USR1", f"{array}_1")  # the last task's own id is the array's
    slurm.wait_for_requeue(f"{array}_1")
    send_signal(slurm.list_workers(), signal.SIGCONT)
    slurm.wait_until_queue_is_empty()
    assert [slurm.get_job_info(job)["JobState"] for job in (f"{array}_0", f"{array}_1", merge)] == ["COMPLETED"] * 3
    assert slurm.get_job_info(f"{array}_0")["Restarts"] == "0"
    saved_jobs = read_finished_jobs(out)
    assert len(saved_jobs) == 48

    array, merge = slurm(*submit[0], 3, *submit[1], cwd=study_directory, env={"DISCOSWEEP_LAUNCHER": "mpirun"}).split()
    slurm.wait_until_queue_is_empty()
    logs = "".join(log.read_text() for log in study_directory.glob(f"slurm-{array}_*.out"))
    assert sum(int(line.split()[1]) for line in logs.splitlines() if line.startswith("Ran ")) == 12
    assert saved_jobs.items() <= read_finished_jobs(out).items()
    assert_same_results(out, reference[0])
    assert sorted(os.listdir(out.parent)) == ["r 1.h5", "s 1.yaml"]


def test_bad_input_fails_job_with_one_message(slurm, study_directory):
    job = slurm("sbatch", "--parsable", "-n3", ROOT / "jobs/sweep.sbatch", "absent.yaml", cwd=study_directory)
    slurm.wait_until_queue_is_empty()
    assert slurm.get_job_info(job).items() >= {"ExitCode": "2:0", "Restarts": "0"}.items()
    assert (study_directory / f"slurm-{job}.out").read_text().count("discosweep: absent.yaml") == 1


@pytest.mark.parametrize("wrapper", ["", """sh -c '"$@"; exit $?' sh"""])
def test_srun_without_mpi_is_rejected(slurm, study_directory, wrapper):
    command = f'srun --mpi=none --kill-on-bad-exit {wrapper} "$DISCOSWEEP" run */s*.yaml'
    job = slurm("sbatch", "--parsable", "-n2", "--wrap", command, cwd=study_directory)
    slurm.wait_until_queue_is_empty()
    assert slurm.get_job_info(job)["JobState"] == "FAILED" and not list(study_directory.glob("*.h5*"))
    assert (study_directory / f"slurm-{job}.out").read_text().count("srun --mpi=pmix") == 1


def submit_and_suspend(slurm, study_directory):
    arguments = [ROOT / "jobs/sweep.sbatch", f"{SPECIAL_CHARACTERS}/s 1.yaml", "--out", "r.h5"]
    job = slurm("sbatch", "--parsable", "--ntasks=4", *arguments, cwd=study_directory)
    suspend_workers(slurm, 4, lambda: list_part_files(study_directory / "r.h5"))
    return job


def preempt_jobs(slurm, study_directory):
    """Submits a job of a higher priority that needs every core, and waits for all jobs to end."""
    slurm("sbatch", "--partition=urgent", "--ntasks=4", "--output=/dev/null", "--wrap", "true", cwd=study_directory)
    slurm.wait_until_queue_is_empty()


def test_job_is_requeued_after_preemption_with_grace_time(slurm, study_directory, reference):
    job = submit_and_suspend(slurm, study_directory)
    preempt_jobs(slurm, study_directory)
    assert slurm.get_job_info(job).items() >= {"JobState": "COMPLETED", "Restarts": "1"}.items()
    assert (study_directory / f"slurm-{job}.out").read_text().count("stopped by a signal") == 1
    assert_same_results(study_directory / "r.h5", reference[0])


def test_gpu_script_gives_each_job_its_own_gpu(slurm, study_directory):
    programs = {"mine": declare_probe(study_directory, "mine", {"gpus": 1, "memory": "64M"}, concurrency=4)}
    sweep = write_sweep(study_directory / "s.yaml", top={"programs": programs}, model=["mine", "word"], seed="1..6")
    shutil.copytree(ROOT / "jobs", study_directory / "my jobs")
    options = ["--nodes=2", "--gpus-per-node=2", "--cpus-per-task=2"]
    job = slurm("sbatch", "--parsable", *options, "my jobs/gpu.sbatch", sweep, "--out", "r.h5", cwd=study_directory)
    slurm.wait_until_queue_is_empty()
    assert slurm.get_job_info(job)["JobState"] == "COMPLETED" and len(read_table(study_directory / "r.h5")) == 12
    assert "Placement on each of 2 nodes" in (study_directory / f"slurm-{job}.out").read_text()
    records = read_records(study_directory)
    assert all(int(record["environment"]["DISCOSWEEP_END_TIME"]) > time.time() + 3 * 3600 for record in records)
    assignments = [
        sorted(
            record["environment"]["SLURMD_NODENAME"] + ":" + record["environment"]["CUDA_VISIBLE_DEVICES"]
            for record in group
        )
        for group in list_concurrent_records(records)
    ]
    assert ["n1:0", "n1:1", "n2:0", "n2:1"] in assignments
    assert all(len(set(devices)) == len(devices) for devices in assignments)


CHECKPOINTING_SOURCE = """
import pathlib, signal, sys, time

def train(job):
    checkpoint = pathlib.Path(job.checkpoint_directory, "state")
    if not checkpoint.exists():
        received_signals = []
        signal.signal(signal.SIGTERM, lambda *_: received_signals.append(1))
        pathlib.Path(f"started-{job.seed}").touch()
        while not received_signals:
            time.sleep(0.05)
        time.sleep(3)
        checkpoint.touch()
        sys.exit(1)
    return [0.5] * len(job.dev), [0.5] * len(job.test)
"""


def test_preempted_gpu_jobs_use_their_grace_period_and_resume(slurm, study_directory):
    (study_directory / "train.py").write_text(CHECKPOINTING_SOURCE)
    programs = {"mine": {"function": "train.py:train", "python": sys.executable, "resources": {"gpus": 0.5}}}
    write_sweep(study_directory / "s.yaml", top={"programs": programs}, model="mine", seed="1..4")
    arguments = ["--nodes=2", "--cpus-per-task=2", ROOT / "jobs/gpu.sbatch", "s.yaml"]
    job = slurm("sbatch", "--parsable", *arguments, cwd=study_directory)
    wait_until(lambda: len(list(study_directory.glob("started-*"))) == 4, poll_interval_seconds=0.1)
    preempt_jobs(slurm, study_directory)
    assert slurm.get_job_info(job).items() >= {"JobState": "COMPLETED", "Restarts": "1"}.items()
    assert len(read_table(study_directory / "s.h5")) == 4


def test_cancelled_job_is_not_requeued(slurm, study_directory):
    job = submit_and_suspend(slurm, study_directory)
    slurm("scancel", job)
    slurm.wait_until_queue_is_empty()
    assert slurm.get_job_info(job).items() >= {"JobState": "CANCELLED", "Restarts": "0"}.items()
    assert read_finished_jobs(study_directory / "r.h5") and not slurm.list_workers()


@pytest.mark.parametrize("options", [["-n1", "-c2"], ["-N1", "-n2"]])
def test_commands_in_an_interactive_srun_shell_use_all_its_cores(slurm, study_directory, options):
    command = '"$DISCOSWEEP" run */s*.yaml --set seed=1 --out {0}.h5 2> {0}.log > /dev/null'
    controller, terminal = pty.openpty()
    shell = slurm.wrap_command("srun", "--mpi=pmix", *options, "--pty", "bash", "--norc")
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(shell, cwd=study_directory, env=slurm.environment, **streams) as process:
        os.write(controller, f"{command.format('first')} && {command.format('second')}; exit\n".encode())
        wait_until(lambda: process.poll() is not None, poll_interval_seconds=0.1)
    os.close(controller)
    os.close(terminal)
    worker_count = min(2, len(os.sched_getaffinity(0)))
    assert process.returncode == 0
    for name in ("first", "second"):
        assert (
            f"3 to run, after 1 shared artifact, on {worker_count} worker"
            in (study_directory / f"{name}.log").read_text()
        )


def test_dead_rank_terminates_step_without_kill_on_bad_exit(slurm, study_directory):
    command = 'srun --mpi=pmix --kill-on-bad-exit=0 "$DISCOSWEEP" run */s*.yaml --out r.h5'
    job = slurm(
        "sbatch", "--parsable", "-N2", "--wrap", command, cwd=study_directory, env={"DISCOSWEEP_RANK_TIMEOUT": "3"}
    )
    suspend_workers(slurm, 2, lambda: list_part_files(study_directory / "r.h5"))
    (worker,) = (
        pid for pid in filter_by_process_name(slurm.list_processes(), "discosweep") if get_node_name(pid).endswith("n2")
    )
    send_signal([worker], signal.SIGKILL)
    slurm.wait_until_queue_is_empty()
    assert (
        slurm.get_job_info(job)["JobState"] != "COMPLETED"
        and read_finished_jobs(study_directory / "r.h5")
        and not slurm.list_workers()
    )
