"""Programs that are Python functions; and the checkpoints, outputs and metrics of any program."""

import json
import re
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from discosweep_analysis.results import Results
from discosweep_analysis.standard import learning
from support.background_run import BackgroundRun, wait_until
from support.external import CLASSES, get_split_pairs


def read_history(project, job):
    with h5py.File(project.results) as file:
        return {name: values[:].tolist() for name, values in file[f"runs/{job['id']}/history"].items()}


@pytest.mark.sanitize
def test_function_receives_typed_attributes_in_one_process(project):
    code = """
        import json, os
        import numpy as np
        def train(job):
            names = "id", "seed", "relation", "fold", "classes", "settings"
            rows = {"train": job.train[0], "test": job.test[0], "pid": os.getpid()}
            print(json.dumps({name: getattr(job, name) for name in names} | rows))
            shape = (len(job.classes),) if job.relation == "all" else ()
            return np.full((len(job.dev), *shape), 0.25), np.full((len(job.test), *shape), 0.25).tolist()"""
    settings = {"learning_rate": 2e-5, "epochs": 10, "scale": 1.0, "is_cased": True, "depth": None, "tag": "3.10"}
    axes = {"relation": ["Temporal", "all"], "epochs": [3], "depth": [None, 4], "seed": 7}
    project.write_function(code, {"settings": settings}, **axes)
    project.run_sweep()
    jobs = project.list_jobs()
    calls = [json.loads(project.read_log(job).splitlines()[-1]) for job in jobs]
    assert len(calls) == 4 and len({call["pid"] for call in calls}) == 1
    for job, call in zip(jobs, calls, strict=True):
        expected = settings | {"epochs": 3, "depth": json.loads(job["depth"])}
        assert json.dumps(call["settings"]) == json.dumps(expected)
        assert (call["id"], call["seed"], call["fold"], job["epochs_setting"]) == (job["id"], 7, 0, 3)
        assert call["classes"] == (CLASSES if job["relation"] == "all" else ["Temporal"])
        assert call["train"]["label"] in (CLASSES if job["relation"] == "all" else (0, 1))
        assert call["test"]["id"] == get_split_pairs("test")[0]["id"] and not {"label", "sense"} & call["test"].keys()


def test_default_setting_is_part_of_the_job_id(project):
    for value, expected_count in (0.25, 1), (0.75, 1), (0.25, 0):
        project.write_script("probability=$4", "{value}", program={"settings": {"value": value}})
        assert (project.count_jobs_run(), project.read_probabilities()) == (expected_count, [value])
    assert project.count_jobs_run("--set", "value=0.25,0.75,0.5") == 1


def test_result_does_not_depend_on_the_earlier_jobs_of_the_process(project):
    code = """
        import os, random
        def train(job):
            import numpy as np
            assert os.path.exists("train.py") and "LEAKED" not in os.environ
            value = (random.random() + np.random.rand() + job.train[0]["label"] + len(job.train) % 2) / 4
            job.train[0]["label"] = 99
            job.train.pop()
            os.environ["LEAKED"] = "1"
            os.chdir("/")
            return predict(job, value)"""
    project.write_function(code, seed="1..3")
    project.run_sweep()
    expected = project.read_probabilities()
    project.results.unlink()
    for seeds in "3", "2..3", "1..3":
        project.run_sweep("--set", f"seed={seeds}")
    assert project.read_probabilities() == expected and len(set(expected)) == 3


def test_module_that_an_earlier_job_imported_is_a_dependency_of_later_jobs(project):
    project.write_function("", {"function": "package.model:train"}, seed="1..3")
    code = "def train(job):\n    from .helper import P\n    return [P] * len(job.dev), [P] * len(job.test)"
    project.write_file("package/model.py", code)
    for probability in 0.25, 0.75:
        project.write_file("package/helper.py", f"P = {probability}")
        assert (project.count_jobs_run(), project.read_probabilities()) == (3, [probability] * 3)


@pytest.mark.sanitize
def test_each_job_of_a_process_can_read_another_file(project):
    project.write_function("def train(job): return predict(job, float(open(f'{job.seed}.cfg').read()))", seed="1..3")
    for seed in 1, 2, 3:
        project.write_file(f"{seed}.cfg", f"0.{seed}")
    project.run_sweep()
    project.write_file("3.cfg", "0.9")
    project.run_sweep()
    assert project.read_probabilities() == [0.1, 0.2, 0.9]


REASON_BY_FAULT = {
    "1 / 0": r"train.py:4: ZeroDivisionError",
    "os.kill(os.getpid(), 9)": "signal 9",
    "os._exit(0)": "exited before the function returned",
    "sys.exit(3)": "SystemExit: 3",
    "time.sleep(600)": "time_limit",
    "bytearray(1 << 60)": "MemoryError",
    "None": r"must return \(dev, test\)",
    "[0.5], [0.5]": "1 dev probabilities for 160 pairs",
    "predict(job, [0.5, 0.5])": r"shape \(160,\)",
    "predict(job, float('nan'))": r"nan, for job.dev\[0\], is not a probability",
}


@pytest.mark.sanitize
def test_fault_costs_one_job(project):
    code = "import os, sys, time\n\ndef train(job):\n    return eval(job.settings['code'])"
    faults = [*REASON_BY_FAULT, "predict(job, 0.5)"]
    project.write_function(code, {"settings": {"code": ""}}, top={"time_limit": 3}, code=faults)
    project.run_sweep(status=1)
    assert [job["code"] for job in project.list_jobs()] == faults[-1:]
    with h5py.File(project.results) as file:
        reasons = "\n".join(file["failures/reason"].asstr())
    assert [reason for reason in REASON_BY_FAULT.values() if not re.search(reason, reasons)] == []


@pytest.mark.parametrize("axes", [{"seed": "1..20"}, {"size": "1..20"}])
def test_program_whose_first_jobs_fail_is_stopped_with_its_traceback(project, axes):
    code = "def train(job):\n    open('calls', 'a').write('x')\n    raise ValueError(f'no layer {job.seed}')"
    project.write_function(code, {"settings": {"size": 1}}, **axes)
    stderr = project.run_sweep(status=1).stderr
    assert (project.directory / "calls").read_text() == "xxx" and "17 jobs" in stderr
    assert re.findall(r'File ".*/(.+)", line (\d+)', stderr) == [("train.py", "3")]


def test_invalid_setting_does_not_stop_the_other_settings(project):
    code = "def train(job): return predict(job, 1 / job.settings['size'])"
    project.write_function(code, {"settings": {"size": 1}}, seed="1..5", size=[0, 2])
    project.run_sweep(status=1)
    assert project.read_probabilities() == [0.5] * 5


CHECKPOINTING_FUNCTION = """
    import os, signal, time
    import helper
    def train(job):
        stop_requests = []
        signal.signal(signal.SIGTERM, lambda *_: stop_requests.append(1))
        path = job.checkpoint_directory / "epoch"
        first_epoch = int(path.read_text()) if path.exists() else 1
        for epoch in range(first_epoch, 4):
            job.log_metrics(epoch=epoch, loss=first_epoch / epoch, dev_f1=epoch % 3 / 10)
            if epoch == 2 and not os.path.exists("waiting"):
                open("waiting", "w").close()
                while not stop_requests:
                    time.sleep(0.01)
                time.sleep(helper.SAVE_SECONDS)
                path.write_text("2")
                break
        return predict(job, first_epoch / 10)"""


def interrupt_sweep(project):
    with BackgroundRun(project.directory / "study.yaml", project.results) as run:
        wait_until(lambda: (project.directory / "waiting").exists() or run.process.poll() is not None)
        run.process.send_signal(signal.SIGTERM)
        start_time = time.monotonic()
        run.wait_for_exit(75)
        assert time.monotonic() - start_time < 50, "the run waited for the whole default grace period"


def test_stopped_job_resumes_from_the_checkpoint_of_its_grace_period(project):
    project.write_file("helper.py", "SAVE_SECONDS = 0.3")
    project.write_function(CHECKPOINTING_FUNCTION)
    interrupt_sweep(project)
    project.run_sweep()
    (job,) = project.list_jobs()
    assert project.read_probabilities() == [0.2] and (job["epochs"], job["best_epoch"]) == (3, 2)
    assert read_history(project, job) == {"epoch": [1, 2, 3], "loss": [1, 1, 2 / 3], "dev_f1": [0.1, 0.2, 0]}
    assert not list(project.directory.glob("study.h5.checkpoints"))


def test_checkpoint_is_discarded_when_a_file_that_its_job_read_changes(project):
    project.write_file("helper.py", "SAVE_SECONDS = 0")
    project.write_function(CHECKPOINTING_FUNCTION)
    interrupt_sweep(project)
    assert list(project.directory.glob("study.h5.checkpoints/*/epoch"))
    project.write_file("helper.py", "SAVE_SECONDS = 1")
    project.run_sweep()
    assert project.read_probabilities() == [0.1]


def test_logged_metrics_are_plotted_where_they_have_values(project):
    code = """
        def train(job):
            for epoch in 0.5, 1, 1.5, 2:
                job.log_metrics(epoch=epoch, loss=1 / epoch)
            job.log_metrics(epoch=2, dev_f1=0.4)
            return predict(job, 0.5)"""
    project.write_function(code)
    project.run_sweep()
    with Results(project.results) as results:
        curves = {
            name: figure.axes[0].lines[0].get_xydata().tolist() for name, figure in learning.draw_figures(results)
        }
    assert curves == {"learning": [[2, 40]], "loss": [[0.5, 2], [1, 1], [1.5, 1 / 1.5], [2, 0.5]]}


def test_job_is_killed_at_the_end_of_its_grace_period(project):
    project.write_file("helper.py", "SAVE_SECONDS = 600")
    project.write_function(CHECKPOINTING_FUNCTION, top={"termination_grace_period": 0.2})
    interrupt_sweep(project)
    project.run_sweep()
    assert project.read_probabilities() == [0.1]


@pytest.mark.parametrize(
    ("top", "expected_seeds"), [({}, [2]), ({"keep_weights": "all"}, [1, 2, 3]), ({"keep_weights": "none"}, [])]
)
def test_output_directories_follow_keep_weights(project, top, expected_seeds):
    code = """
        def train(job):
            (job.output_directory / "model.txt").write_text(str(job.seed))
            return [row["label"] if job.seed == 2 else 0.5 for row in job.dev], [0.5] * len(job.test)"""
    project.write_function(code, top=top, seed="1..3")
    project.run_sweep()
    assert project.count_jobs_run() == 0
    outputs = {path.parent.name: int(path.read_text()) for path in project.directory.glob("study.h5.weights/*/*")}
    assert outputs == {job["id"]: job["seed"] for job in project.list_jobs() if job["has_weights"]}
    assert sorted(outputs.values()) == expected_seeds


def test_command_gets_its_id_directories_and_metrics_file(project):
    code = """
        [ -e "$5/state" ] || { touch "$5/state"; exit 1; }
        echo "$4" > "$6/id"
        printf '%s\\n' '{"step": 5, "train/loss": NaN, "note": "a"}' 'invalid' '{"step": 9, "train/loss": 2}' >> "$7"
        probability=0.5"""
    project.write_script(code, "{job_id}", "{checkpoint_directory}", "{output_directory}", "{metrics_file}")
    project.run_sweep(status=1)
    project.run_sweep()
    (job,) = project.list_jobs()
    assert Path(f"{project.results}.weights/{job['id']}/id").read_text() == job["id"] + "\n"
    np.testing.assert_equal(read_history(project, job), {"step": [5, 9], "train_loss": [np.nan, 2]})


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ({"function": "train.py"}, "train.py:train"),
        ({"function": "absent.py:train"}, "absent.py"),
        ({"python": "absent/python"}, "absent/python"),
        ({"command": ["sh", "{out}"]}, "either a function or a command"),
        ({"settings": {"seed": 1}}, '"seed"'),
        ({"settings": {"size": [1, 2]}}, "under sweep:"),
    ],
)
def test_invalid_function_is_rejected_before_any_job(project, program, message):
    project.write_function("", program)
    stderr = project.run_sweep(status=2).stderr
    assert message in stderr and "study.yaml:1: " in stderr and not project.results.exists()
