"""A program whose jobs record the resources that they get, and when."""

import json
import sys

PROBE_SOURCE = """
import json, os, sys, time

def record(name, directory, expected_concurrency):
    start = time.monotonic()
    open(f"{directory}/{name}-{os.getpid()}-{start}.started", "w").close()
    while sum(f.endswith(".started") for f in os.listdir(directory)) < expected_concurrency:
        assert time.monotonic() < start + 60
        time.sleep(0.01)
    time.sleep(0.05)
    fields = {"name": name, "pid": os.getpid(), "cpus": sorted(os.sched_getaffinity(0)), "start": start}
    with open(f"{directory}/{name}-{os.getpid()}-{start}.json", "w") as file:
        json.dump(fields | {"end": time.monotonic(), "environment": dict(os.environ)}, file)

def train(job):
    record(job.settings["name"], job.settings["directory"], job.settings["concurrency"])
    return [0.5] * len(job.dev), [0.5] * len(job.test)

if __name__ == "__main__":
    name, directory, concurrency, dev, test, out, seed = sys.argv[1:]
    record(name, directory, int(concurrency))
    with open(out, "w") as file:
        print("id", "probability", sep="\\t", file=file)
        for line in open(dev).readlines()[1:] + open(test).readlines()[1:]:
            print(line.split("\\t")[0], 0.5, sep="\\t", file=file)
"""


def declare_probe(directory, name, resources=None, concurrency=1):
    """Returns a member of `programs:`. No job ends until `concurrency` jobs of the sweep have started."""
    (directory / "probe.py").write_text(PROBE_SOURCE)
    (directory / "records").mkdir(exist_ok=True)
    arguments = [name, str(directory / "records"), str(concurrency), "{dev}", "{test}", "{out}", "{seed}"]
    program = {"command": [sys.executable, "-S", str(directory / "probe.py"), *arguments]}
    return program | ({} if resources is None else {"resources": resources})


def read_records(directory):
    return [json.loads(path.read_text()) for path in (directory / "records").glob("*.json")]


def list_concurrent_records(records):
    """Returns, for the start of each job, the records of all the jobs that were then running."""
    return [[other for other in records if other["start"] <= record["start"] < other["end"]] for record in records]
