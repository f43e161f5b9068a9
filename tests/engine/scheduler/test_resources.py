"""`resources:` on a machine without GPUs. test_placement.c tests the scheduling policy."""

import os
import sys
import time
from collections import Counter

import pytest
from support.background_run import BackgroundRun
from support.harness import build_mpirun_command, run_discosweep
from support.resource_probe import declare_probe, list_concurrent_records, read_records
from support.sweeps import read_table, write_sweep

CUDA, ROCM = "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"
CPU_COUNT = len(os.sched_getaffinity(0))


def run_programs(directory, programs, *options, variables=(), seed="1..4", built_in_models=(), **process_options):
    sweep = write_sweep(
        directory / "s.yaml", top={"programs": programs}, model=[*programs, *built_in_models], seed=seed
    )
    environment = {name: value for name, value in os.environ.items() if name not in (CUDA, ROCM)} | dict(variables)
    return run_discosweep("run", sweep, "--out", directory / "r.h5", *options, env=environment, **process_options)


def get_variable(records, program_name, variable):
    return {record["environment"].get(variable) for record in records if record["name"] == program_name}


@pytest.mark.parametrize("rank_count", [pytest.param(0, marks=pytest.mark.sanitize), 3])
def test_gpus_are_never_oversubscribed_across_ranks(tmp_path, rank_count):
    gpu_counts = {"half": 0.5, "one": 1, "two": 2, "plain": 0}
    programs = {name: declare_probe(tmp_path, name, {"gpus": n} if n else None) for name, n in gpu_counts.items()}
    launcher, variables = build_mpirun_command(rank_count) if rank_count else (), {CUDA: "3,GPU-7a"}
    options = {"variables": variables, "launcher": launcher, "built_in_models": ["word"]}
    run_programs(tmp_path, programs, "--workers", 6 // max(rank_count, 1), **options)
    records = read_records(tmp_path)
    assert len(records) == 16 and len(read_table(tmp_path / "r.h5")) == 20
    assert get_variable(records, "two", CUDA) == {"3,GPU-7a"} and get_variable(records, "plain", CUDA) == {""}
    assert get_variable(records, "one", CUDA) | get_variable(records, "half", CUDA) == {"3", "GPU-7a"}
    for group in list_concurrent_records(records):
        loads = Counter()
        for record in group:
            loads.update(dict.fromkeys(record["environment"][CUDA].split(","), min(gpu_counts[record["name"]], 1)))
        assert max(loads.values()) <= 1


@pytest.mark.parametrize(("variable", "other_variable"), [(CUDA, ROCM), (ROCM, CUDA)])
def test_fractional_jobs_share_each_gpu(tmp_path, variable, other_variable):
    programs = {"half": declare_probe(tmp_path, "half", {"gpus": 0.5}, concurrency=4)}
    run_programs(tmp_path, programs, "--workers", 4, variables={variable: "0,1"})
    records = read_records(tmp_path)
    assert max(map(len, list_concurrent_records(records))) == 4
    assert sorted(record["environment"][variable] for record in records) == ["0", "0", "1", "1"]
    assert get_variable(records, "half", other_variable) == {None}


@pytest.mark.skipif(CPU_COUNT < 2, reason="requires two CPUs")
@pytest.mark.parametrize("launcher", [(), build_mpirun_command(1), build_mpirun_command(2)])
def test_jobs_are_bound_to_disjoint_cpus(tmp_path, launcher):
    programs = {f"c{count}": declare_probe(tmp_path, f"c{count}", {"cpus": count}) for count in (1, 2)}
    run_programs(tmp_path, programs, variables={"MKL_NUM_THREADS": "9"}, seed="1..2", launcher=launcher)
    records = read_records(tmp_path)
    assert sorted(len(record["cpus"]) for record in records) == [1, 1, 2, 2]
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        assert [get_variable(records, name, variable) for name in programs] == [{"1"}, {"2"}]
    for group in list_concurrent_records(records):
        assert max(Counter(cpu for record in group for cpu in record["cpus"]).values()) == 1


@pytest.mark.parametrize("launcher", [(), build_mpirun_command(1)])
def test_program_without_resources_keeps_every_cpu_and_gpu(tmp_path, launcher):
    programs = {"plain": declare_probe(tmp_path, "plain")}
    process = run_programs(tmp_path, programs, "--workers", 3, variables={CUDA: "0,1"}, seed=1, launcher=launcher)
    (record,) = read_records(tmp_path)
    assert len(record["cpus"]) == CPU_COUNT and record["environment"][CUDA] == "0,1"
    assert "resources: {gpus: 1}" in process.stderr


def test_memory_limits_the_number_of_concurrent_jobs(tmp_path):
    programs = {"large": declare_probe(tmp_path, "large", {"memory": "100M"}, concurrency=2)}
    run_programs(tmp_path, programs, "--workers", 4, variables={"SLURM_MEM_PER_NODE": "250"})
    assert max(map(len, list_concurrent_records(read_records(tmp_path)))) == 2


@pytest.mark.parametrize(("devices", "expected"), [("5", "5"), ("", ""), ("-1", ""), ("NoDevFiles", "")])
def test_automatic_request_takes_a_gpu_if_there_is_one(tmp_path, devices, expected):
    run_programs(tmp_path, {"any": declare_probe(tmp_path, "any", {"gpus": "auto"})}, variables={CUDA: devices}, seed=1)
    assert get_variable(read_records(tmp_path), "any", CUDA) == {expected}


def test_persistent_process_is_reused_and_exits_before_its_gpu_is_reassigned(tmp_path):
    declare_probe(tmp_path, "")
    (tmp_path / "exclusive.py").write_text(
        "import fcntl\nfrom probe import train\n"
        f"device = open({str(tmp_path / 'records/device')!r}, 'w')\n"
        "fcntl.flock(device, fcntl.LOCK_EX | fcntl.LOCK_NB)\n"
    )
    settings = {"directory": str(tmp_path / "records"), "concurrency": 1}
    program = {"function": "exclusive.py:train", "python": sys.executable, "resources": {"gpus": 1}}
    programs = {name: program | {"settings": settings | {"name": name}} for name in ("first", "second")}
    run_programs(tmp_path, programs, variables={CUDA: "0"}, launcher=build_mpirun_command(2))
    assert sorted(Counter(record["pid"] for record in read_records(tmp_path)).values()) == [4, 4]


def test_dry_run_shows_the_placement(tmp_path):
    programs = {"mine": declare_probe(tmp_path, "mine", {"cpus": 3, "gpus": 0.5, "memory": "16M"})}
    variables = {CUDA: "0,1", "HWLOC_SYNTHETIC": "numa:2 core:4 pu:2"}
    options = {"variables": variables, "seed": "1..20", "built_in_models": ["word"]}
    output = run_programs(tmp_path, programs, "--dry-run", "--workers", 16, **options).stdout.replace("\xa0", " ")
    assert "with 16 workers, 16 CPUs, 2 GPUs and" in output
    assert "  mine: 4 jobs at a time, each with 3 CPUs, 0.5 GPU and 16.0 MiB of memory\n" in output
    assert "  word: 4 jobs at a time, later up to 16, each with 1 CPU and no GPU\n" in output


@pytest.mark.parametrize(
    ("resources", "expected_text"),
    [
        ({"gpus": 3}, "3 GPUs"),
        ({"cpus": 100_000}, "100000 CPUs"),
        ({"memory": "900T"}, "900.0"),
        ({"gpus": 1.5}, '"1.5"'),
        ({"gpus": -1}, '"-1"'),
        ({"gpus": "1/2"}, '"1/2"'),
        ({"cpus": 0}, "cpus"),
        ({"memory": 16}, "16G"),
        ({"gpu": 1}, "gpus"),
    ],
)
def test_impossible_request_is_rejected_before_any_job(tmp_path, resources, expected_text):
    programs = {"mine": declare_probe(tmp_path, "mine", resources)}
    stderr = run_programs(tmp_path, programs, variables={CUDA: "0,1"}, status=2).stderr
    assert "s.yaml:" in stderr and expected_text in stderr and not list(tmp_path.glob("r.h5*"))


def test_finished_jobs_need_no_gpu_and_do_not_depend_on_resources(tmp_path):
    run_programs(tmp_path, {"mine": declare_probe(tmp_path, "mine", {"gpus": 1})}, variables={CUDA: "0"}, seed=1)
    programs = {"mine": declare_probe(tmp_path, "mine", {"gpus": 2})}
    run_programs(tmp_path, programs, variables={CUDA: ""}, seed=1, built_in_models=["word"])
    assert len(read_records(tmp_path)) == 1 and len(read_table(tmp_path / "r.h5")) == 2


def test_run_stops_one_grace_period_before_the_end_of_its_allocation(tmp_path):
    top = {"programs": {"slow": {"command": ["sh", "-c", "sleep 600", "{out}"]}}, "termination_grace_period": 900}
    sweep = write_sweep(tmp_path / "s.yaml", top=top, model="slow", seed=1)
    environment = {"DISCOSWEEP_END_TIME": str(int(time.time()) + 900 + 60 + 10)}
    with BackgroundRun(sweep, tmp_path / "r.h5", env=environment) as run:
        assert "termination_grace_period" in run.wait_for_exit(75)
