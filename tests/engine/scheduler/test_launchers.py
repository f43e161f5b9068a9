"""The variables that launchers set, without a launcher. tests/jobs/test_slurm.py uses the real srun."""

import os

import pytest
from support.harness import run_discosweep


@pytest.mark.parametrize(
    "variables",
    [{"SLURM_STEP_NUM_TASKS": "3", "SLURM_PROCID": "0"}, {"MPI_LOCALNRANKS": "3", "PMI_SIZE": "3", "PMI_RANK": "0"}],
)
def test_launcher_of_another_mpi_is_rejected(small_sweep, tmp_path, variables):
    process = run_discosweep("run", small_sweep.sweep, env=os.environ | variables, cwd=tmp_path, status=2)
    assert "started 3 tasks" in process.stderr and "--mpi=pmix" in process.stderr and not os.listdir(tmp_path)


def test_only_task_of_srun_uses_all_cores(small_sweep):
    variables = {"SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0", "PMIX_RANK": "0"}
    outputs = [
        run_discosweep("run", small_sweep.sweep, "--dry-run", env=os.environ | v).stdout for v in ({}, variables)
    ]
    assert outputs[0] == outputs[1]


def test_unknown_kernel_set_is_rejected(small_sweep):
    environment = os.environ | {"DISCOSWEEP_KERNELS": "avx"}
    assert "avx512, avx2 or plain" in run_discosweep("run", small_sweep.sweep, env=environment, status=2).stderr
