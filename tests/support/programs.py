"""A small project with one program, `mine`, for tests of commands and functions."""

import json
import re
import sys
import textwrap

import h5py
from support.harness import run_discosweep
from support.sweeps import DATA, read_table

# Shell code that predicts $probability for every dev and test pair.
PREDICT_CODE = (
    """awk -v p="$probability" 'NR == 1 { print "id,probability" } FNR > 1 { print $1 "," p }' "$1" "$2" > "$3"\n"""
)


class Project:
    def __init__(self, directory):
        self.directory = directory
        self.results = directory / "study.h5"

    def write_file(self, name, text):
        (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (self.directory / name).write_text(textwrap.dedent(text))

    def write_sweep(self, program, top=(), **settings):
        sweep = {"relation": "Temporal", "model": "mine", "seed": 1} | settings
        content = {"data": {"pairs": str(DATA["pairs"])}, "programs": {"mine": program}, "sweep": sweep} | dict(top)
        self.write_file("study.yaml", json.dumps(content))

    def write_script(self, code, /, *arguments, program=(), **options):
        """Declares train.sh, whose `code` sets $probability. `arguments` start at $4."""
        self.write_file("train.sh", f"{textwrap.dedent(code)}\n{PREDICT_CODE}")
        command = ["sh", "train.sh", "{dev}", "{test}", "{out}", *arguments]
        self.write_sweep({"command": command} | dict(program), **options)

    def write_function(self, code, /, program=(), **options):
        """Declares `train` of `code`, which may call predict(job, probability)."""
        predict = "def predict(job, value):\n    return [value] * len(job.dev), [value] * len(job.test)\n"
        self.write_file("train.py", f"{textwrap.dedent(code)}\n{predict}")
        self.write_sweep({"function": "train.py:train", "python": sys.executable} | dict(program), **options)

    def run_command(self, *arguments, **options):
        return run_discosweep(*arguments, cwd=self.directory, **options)

    def run_sweep(self, *arguments, **options):
        return self.run_command("run", "study.yaml", "--workers", 1, *arguments, **options)

    def count_jobs_run(self, *arguments):
        return int(re.search(r"(\d+) to run", self.run_sweep(*arguments).stderr)[1])

    def list_jobs(self):
        return [job for job in read_table(self.results) if job["planned"]]

    def read_probabilities(self):
        """Returns the first test probability of each planned job."""
        with h5py.File(self.results) as file:
            return [round(float(file[f"runs/{job['id']}/predictions/test"][0]), 6) for job in self.list_jobs()]

    def read_log(self, job):
        return (self.directory / f"study.h5.logs/{job['id']}.log").read_text()
