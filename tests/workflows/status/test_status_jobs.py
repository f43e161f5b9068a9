"""`status --jobs`."""

import re
import socket
import subprocess

from support.background_run import wait_until
from support.harness import PROGRAM
from support.programs import Project

SCRIPT = """
probability=0.5
[ -e first_done ] || { touch first_done; sleep 0.2; set -- "$1" "$2" "$3" /dev/null 0; }
printf '{"epoch": 1, "loss": 2, "dev_f1": 0.25}\\n{"epoch": 2, "loss": 1.5}\\n{"epoch": 3, "lo' > "$4"
echo training
[ "$5" = 0 ] || sleep 100
"""


def test_status_describes_running_job(tmp_path):
    project = Project(tmp_path)
    project.write_script(SCRIPT, "{metrics_file}", "{size}", size=[7, 8])

    def read_status():
        output = project.run_command("status", "study.h5", "--jobs").stdout
        return output if "done     1" in output and "  metrics" in output else None

    with subprocess.Popen([PROGRAM, "run", "study.yaml", "--workers", "1"], cwd=tmp_path) as process:
        try:
            wait_until((tmp_path / "first_done").exists)
            output = wait_until(read_status, poll_interval_seconds=0.1)
        finally:
            process.terminate()
    assert re.search(r"About .* left|slower than estimated", output)
    assert re.search(r"\w{16} \(Temporal, mine, seed 1\)\n  settings  size=[78]\n", output)
    assert f"  host      {socket.gethostname()}\n  elapsed   " in output
    assert "  metrics   epoch=2 loss=1.5 dev_f1=0.25\n" in output
    assert (tmp_path / re.search(r"  log +(.*)", output)[1]).is_file()
    assert "elapsed" not in project.run_command("status", "study.h5", "--jobs").stdout
