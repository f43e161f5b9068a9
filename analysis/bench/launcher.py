"""Runs one command and records its resource usage. measure.py starts this in a separate, minimal interpreter.

Usage: launcher.py USAGE_FILE CORE_COUNT COMMAND...

A process's peak memory includes that of the process that forked it, so a benchmark that has loaded its own data cannot
be the parent of a measured command. CORE_COUNT 0 leaves the CPU affinity unchanged.
"""

import os
import signal
import sys
import time

EXIT_CANNOT_EXECUTE = 127


def execute_command(command: list[str]) -> None:
    """Replaces this process with `command`."""
    for signal_number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores these two
        signal.signal(signal_number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"cannot execute {command[0]}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(EXIT_CANNOT_EXECUTE)


def read_self_cpu_seconds(pid: int) -> float:
    """Returns the user and system time of process `pid`, excluding its children. It must not have been reaped."""
    with open(f"/proc/{pid}/stat", errors="replace") as file:
        user_ticks, system_ticks = file.read().rpartition(")")[2].split()[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    usage_path, core_count, *command = sys.argv[1:]
    if int(core_count):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(core_count) :])
    start_time = time.perf_counter()
    if (pid := os.fork()) == 0:
        execute_command(command)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    wall_seconds = time.perf_counter() - start_time
    self_cpu_seconds = read_self_cpu_seconds(pid)
    _, wait_status, usage = os.wait4(pid, 0)
    cpu_seconds, peak_megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    exit_status = os.waitstatus_to_exitcode(wait_status)
    with open(usage_path, "w") as file:
        print(exit_status, wall_seconds, cpu_seconds, self_cpu_seconds, peak_megabytes, file=file)


if __name__ == "__main__":
    main()
