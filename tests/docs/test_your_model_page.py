import csv
import os
import re
import subprocess
import sys
from pathlib import Path

from support.external import PAIRS, list_comparisons
from support.harness import BUILD, ROOT
from support.sweeps import read_table


def test_tutorial_commands_produce_latex_table(tmp_path):
    with open(tmp_path / "pairs.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, ["arg1", "arg2", "sense", "split", "doc"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(PAIRS)
    (tmp_path / "discosweep").symlink_to(ROOT)
    commands = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/your-model.md").read_text(), re.MULTILINE | re.DOTALL)
    path = os.pathsep.join([str(BUILD.resolve()), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"HOME": str(tmp_path), "PATH": path}
    subprocess.run(["bash", "-e", "-c", "".join(commands)], cwd=tmp_path, env=environment, check=True)

    jobs = read_table(tmp_path / "study.h5")
    assert len(jobs) == 30 and all(job["test_f1"] > 0.6 for job in jobs)
    assert list_comparisons(read_table(tmp_path / "study.h5", "tests")) == [("mine", "tfidf")]
    assert re.search(r"mine.*tfidf", (tmp_path / "report.tex").read_text())
    assert r"\label{tab:main}" in (tmp_path / "table.tex").read_text()
