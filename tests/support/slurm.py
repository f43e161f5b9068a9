"""Debian's SLURM with two nodes of two cores and two declared GPUs, in a network namespace that has no route out."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from support.background_run import filter_by_process_name, is_running, send_signal, wait_until
from support.harness import PROGRAM

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={directory}/munge.sock,cred_expire=10
SchedulerParameters=sched_interval=1,batch_sched_delay=0
StateSaveLocation={directory}/state
SlurmdSpoolDir={directory}/spool-%n
TmpFS={directory}/tmp-%n
SlurmctldPidFile={directory}/controller.pid
SlurmdPidFile={directory}/%n.pid
SlurmctldLogFile={directory}/controller.log
SlurmdLogFile={directory}/%n.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=n[1-2] NodeHostname={host} NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=2 RealMemory=64000 Gres=gpu:2
GresTypes=gpu
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=main Nodes=ALL Default=YES State=UP PriorityTier=1 GraceTime=120
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2
"""
ENVIRONMENT = {
    "DISCOSWEEP": str(PROGRAM),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,tcp",  # the two nodes share one /dev/shm, which breaks the shared-memory transport
}


class SlurmCluster:
    def __init__(self, directory):
        self.directory, self.namespace = directory, f"discosweep-{os.getpid()}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "SBATCH"))}
        self.environment = inherited | ENVIRONMENT | {"SLURM_CONF": str(directory / "slurm.conf")}

    def wrap_command(self, *command):
        return ["nsenter", f"--net=/run/netns/{self.namespace}", *map(str, command)]

    def __call__(self, *command, cwd=None, env=()):
        command = self.wrap_command(*command)
        result = subprocess.run(
            command, env=self.environment | dict(env), cwd=cwd, capture_output=True, text=True, timeout=120
        )
        assert result.returncode == 0, f"{command}: {result.stderr}"
        return result.stdout.strip()

    def list_processes(self):
        return [int(pid) for pid in subprocess.check_output(["ip", "netns", "pids", self.namespace]).split()]

    def list_workers(self, min_count=0):
        if min_count:
            wait_until(lambda: len(self.list_workers()) >= min_count, poll_interval_seconds=0.02)
        return filter_by_process_name(self.list_processes(), "dsweep-worker")

    def get_job_info(self, job):
        return dict(word.split("=", 1) for word in self("scontrol", "-o", "show", "job", job).split() if "=" in word)

    def wait_for_requeue(self, job):
        wait_until(lambda: self.get_job_info(job)["Restarts"] == "1", poll_interval_seconds=0.3)

    def wait_until_queue_is_empty(self):
        wait_until(lambda: not self("squeue", "-h"), timeout_seconds=180, poll_interval_seconds=0.3)

    def start(self):
        directory = self.directory
        directory.chmod(0o755)
        for name in ("state", "spool-n1", "spool-n2", "tmp-n1", "tmp-n2"):
            (directory / name).mkdir()
        (directory / "slurm.conf").write_text(
            CONFIGURATION.format(host=socket.gethostname().split(".")[0], directory=directory)
        )
        # SLURM only requires that the device files exist.
        for index in range(2):
            (directory / f"gpu{index}").symlink_to("/dev/null")
        (directory / "gres.conf").write_text(f"NodeName=n[1-2] Name=gpu File={directory}/gpu[0-1]\n")
        # SLURM and Open MPI each require a non-loopback address.
        for step in (
            "link set lo up",
            "link add v0 type veth peer name v1",
            "addr add 10.9.0.1/24 dev v0",
            "link set v0 up",
            "link set v1 up",
        ):
            self("ip", *step.split())
        self("mungekey", "-c", "-k", directory / "munge.key")
        self(
            "munged",
            "-S",
            directory / "munge.sock",
            *(f"--{kind}-file={directory}/munge.{kind}" for kind in ("key", "pid", "log", "seed")),
        )
        self("slurmctld")
        self("slurmd", "-N", "n1")
        self("slurmd", "-N", "n2")
        wait_until(lambda: self("sinfo", "-h", "-o", "%D %t") == "2 idle", poll_interval_seconds=0.2)

    def stop(self):
        """Kills every process in the namespace, all of which this object started."""
        while remaining_pids := self.list_processes():
            send_signal(remaining_pids, signal.SIGKILL)
            wait_until(lambda: not any(map(is_running, remaining_pids)))
        subprocess.run(["ip", "netns", "del", self.namespace], check=True)


@contextlib.contextmanager
def start_slurm_cluster():
    with tempfile.TemporaryDirectory(
        prefix="slurm-", dir="/tmp"
    ) as directory:  # munged requires a path that all users can traverse
        slurm = SlurmCluster(Path(directory))
        subprocess.run(["ip", "netns", "add", slurm.namespace], check=True)
        try:
            slurm.start()
            yield slurm
        finally:
            slurm.stop()
