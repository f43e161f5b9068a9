"""The observed dependencies of programs: stale jobs, edits during a run, merges and `version:`."""

import lzma
import shutil
import subprocess
import sys

import h5py
import pytest
from support.background_run import BackgroundRun, wait_until
from support.programs import PREDICT_CODE, Project
from support.released_files import COMPATIBILITY, write_inputs
from support.sweeps import read_table

READ_CONFIG = "probability=$(cat a.cfg)"
PYTHON = f"{sys.executable} -S"


@pytest.mark.parametrize(
    ("code", "path", "prefix"),
    [
        (READ_CONFIG, "a.cfg", ""),
        (". ./lib/common.sh", "lib/common.sh", "probability="),
        ("probability=$(cd lib && env -i /bin/cat ../../outside.cfg)", "../outside.cfg", ""),
        ('cp a.cfg "$TMPDIR/copy"; probability=$(cat "$TMPDIR/copy")', "a.cfg", ""),
        (f"probability=$({PYTHON} -c \"print(open('a.cfg', 'r+').read())\")", "a.cfg", ""),
        (f"probability=$(PYTHONPATH=lib {PYTHON} -c 'import helper; print(helper.P)')", "lib/helper.py", "P="),
    ],
)
def test_job_is_stale_while_a_file_that_it_read_differs(project, code, path, prefix):
    project.write_file("lib/unused.py", "")
    project.write_script(code)
    for probability, expected_count in (0.25, 1), (0.75, 1), (0.25, 0):
        project.write_file(path, f"{prefix}{probability}")
        project.write_file("lib/unused.py", f"# {expected_count}")
        assert project.count_jobs_run() == expected_count
        assert project.read_probabilities() == [probability]
    assert len(read_table(project.results)) == 2


def test_source_is_a_dependency_when_python_reads_only_its_bytecode(project, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project.write_file("helper.py", "P = 0.25")
    subprocess.run([sys.executable, "-c", "import helper"], cwd=project.directory, check=True)
    subprocess.run(["touch", "-d", "1 hour", *project.directory.glob("__pycache__/*")], check=True)
    project.write_script(f"probability=$({PYTHON} -c 'import helper; print(helper.P)')")
    project.run_sweep()
    with h5py.File(project.results) as file:
        assert list(file[f"runs/{project.list_jobs()[0]['id']}/dependencies/path"].asstr()) == ["helper.py"]


@pytest.mark.sanitize
def test_only_the_jobs_that_read_a_file_are_stale(project):
    project.write_script('probability=$(cat "$4.cfg")', "{seed}", seed="1..3")
    for seed in 1, 2, 3:
        project.write_file(f"{seed}.cfg", f"0.{seed}")
    project.run_sweep()
    project.write_file("2.cfg", "0.9")
    assert "2.cfg" in project.run_sweep("--dry-run").stderr
    assert (project.count_jobs_run(), project.count_jobs_run()) == (1, 0)
    assert project.read_probabilities() == [0.1, 0.9, 0.3]


def test_job_is_stale_when_a_file_that_it_could_not_open_is_created(project):
    project.write_script("probability=$(cat a.cfg || echo 0.5)")
    project.run_sweep()
    project.write_file("a.cfg", "0.25")
    assert (project.count_jobs_run(), project.read_probabilities()) == (1, [0.25])


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ("P = float(open('a.cfg').read()[2:]) if os.path.exists('a.cfg') else 0.5", "a.cfg"),
        ("P = 0.5 / len([open(path).read() for path in glob.glob('words/*.txt')])", "words/b.txt"),
        ("try:\n    from local import P\nexcept ImportError:\n    P = 0.5", "local.py"),
    ],
)
def test_job_is_stale_when_a_file_that_it_looked_for_is_created(project, code, path):
    project.write_file("words/a.txt", "a")
    project.write_function(f"import glob, os\n{code}\ndef train(job):\n    return predict(job, P)", seed="1..2")
    project.run_sweep()
    project.write_file("words/README.md", "unrelated")
    project.write_file("unrelated.py", "P=0")
    assert project.count_jobs_run() == 0
    project.write_file(path, "P=0.25")
    assert (project.count_jobs_run("--set", "seed=1..3"), project.read_probabilities()) == (3, [0.25] * 3)
    assert project.count_jobs_run("--set", "seed=1..3") == 0


def test_job_is_stale_when_a_link_gets_another_target(project):
    project.write_script(READ_CONFIG)
    for probability in 0.25, 0.75:
        project.write_file(f"{probability}.cfg", str(probability))
        (project.directory / "a.cfg").unlink(missing_ok=True)
        (project.directory / "a.cfg").symlink_to(f"{probability}.cfg")
        project.run_sweep()
        assert project.read_probabilities() == [probability]


def test_files_that_a_job_writes_are_not_dependencies(project):
    project.write_file("count", "0")
    code = """
        echo $(($(cat count) + 1)) > count
        date +%N > partial; mv partial "$5"; cat "$5"
        probability=0.$(cat count)"""
    project.write_script(code, "--checkpoint", "model.pt", seed="1..3")
    assert (project.count_jobs_run(), project.count_jobs_run()) == (3, 0)
    assert sorted(project.read_probabilities()) == [0.1, 0.2, 0.3]


def test_copied_project_keeps_its_jobs_and_tracks_its_own_files(project, tmp_path):
    project.write_file("a.cfg", "0.25")
    project.write_script(READ_CONFIG)
    project.run_sweep()
    copy = Project(shutil.copytree(project.directory, tmp_path / "deeper/copy"))
    assert copy.count_jobs_run() == 0
    copy.write_file("a.cfg", "0.75")
    assert (copy.count_jobs_run(), project.count_jobs_run()) == (1, 0)


def test_deterministic_program_runs_again_once_for_all_seeds(project):
    project.write_script(f"{READ_CONFIG}; echo >> calls", program={"deterministic": True}, seed="1..2")
    for probability in 0.25, 0.75:
        project.write_file("a.cfg", str(probability))
        project.run_sweep()
    project.run_sweep("--set", "seed=1..3")
    assert project.read_probabilities() == [0.75] * 3
    assert (project.directory / "calls").read_text() == "\n\n"


@pytest.mark.parametrize(("padding_bytes", "status", "job_count"), [(0, 0, 3), (2 << 20, 1, 1)])
def test_edit_during_a_run_never_mixes_versions(project, padding_bytes, status, job_count):
    project.write_file("a.cfg", "0.25\n" + "#" * padding_bytes)
    wait_in_second_job = "if [ -e first ]; then touch second; until [ -e edited ]; do sleep 0.02; done; fi; touch first"
    project.write_script(f"{wait_in_second_job}; probability=$(head -n 1 a.cfg)", seed="1..3")
    with BackgroundRun(project.directory / "study.yaml", project.results, "--workers", 1) as run:
        wait_until((project.directory / "second").exists)
        project.write_file("a.cfg", "0.75\n" + "#" * padding_bytes)
        project.write_file("edited", "")
        run.wait_for_exit(status)
    assert project.read_probabilities() == [0.25] * job_count
    assert (project.count_jobs_run(), project.read_probabilities()) == (3, [0.75] * 3)
    assert not list(project.directory.glob("study.h5.snapshot"))


@pytest.mark.parametrize("second_seeds", ["1..2", "3..4"])
def test_merge_rejects_jobs_that_read_different_versions(project, second_seeds):
    project.write_script(READ_CONFIG, seed="1..2")
    project.write_file("a.cfg", "0.25")
    project.run_sweep("--out", "a.h5")
    project.run_sweep("--out", "same.h5", "--set", f"seed={second_seeds}")
    project.write_file("a.cfg", "0.75")
    project.run_sweep("--out", "b.h5", "--set", f"seed={second_seeds}")
    assert "a.cfg" in project.run_command("merge", "study.h5", "a.h5", "b.h5", status=2).stderr
    assert not project.results.exists()
    project.run_command("merge", "study.h5", "a.h5", "same.h5")
    assert set(project.read_probabilities()) == {0.25}


@pytest.mark.parametrize("uses_base", [True, False])
def test_shards_that_run_again_replace_stale_jobs(project, uses_base):
    project.write_script(READ_CONFIG, seed="1..2", relation=["Temporal", "Expansion"])
    for probability in 0.25, 0.75:
        project.write_file("a.cfg", str(probability))
        paths = [f"{index}-{probability if uses_base else ''}.h5" for index in range(2)]
        for index, path in enumerate(paths):
            project.run_sweep("--shard", f"{index}/2", "--out", path, *["--base", "study.h5"] * uses_base)
        project.run_command("merge", "study.h5", *paths)
        assert project.read_probabilities() == [probability] * 4
    assert project.count_jobs_run() == 0


def test_merge_does_not_plan_the_jobs_that_a_shard_made_stale(project):
    project.write_script("probability=0.25", seed="1..2")
    project.run_sweep()
    project.write_script("probability=0.75")
    project.run_sweep("--shard", "0/1", "--set", "seed=3", "--out", "shard.h5")
    project.run_sweep("--set", "seed=4", "--out", "other.h5")
    project.run_command("merge", "study.h5", "shard.h5", "other.h5")
    assert project.read_probabilities() == [0.75] * 2


def test_version_replaces_the_hashes_of_code_but_not_of_data(project):
    def count_jobs_run(comment, **program):
        project.write_file("common.sh", f"{READ_CONFIG} # {comment}")
        project.write_script(f". ./common.sh # {comment}", program=program)
        return project.count_jobs_run()

    project.write_file("a.cfg", "0.25")
    assert [count_jobs_run("a"), count_jobs_run("a", version=1), count_jobs_run("b", version=1)] == [1, 0, 0]
    assert count_jobs_run("b", version=2) == 1
    project.write_file("a.cfg", "0.75")
    assert (count_jobs_run("c", version=2), project.read_probabilities()) == (1, [0.75])


def test_new_version_does_not_keep_jobs_of_an_edited_module(project):
    def run_sweep(probability, status=0, **program):
        project.write_file("common.sh", f"probability={probability}")
        project.write_script(". ./common.sh", program=program)
        return project.run_sweep(status=status).stderr

    run_sweep(0.25)
    assert "common.sh has changed" in run_sweep(0.75, status=2, version=2)
    run_sweep(0.75)
    for _ in range(2):
        assert "0 to run" in run_sweep(0.75, version=2)
        assert project.read_probabilities() == [0.75]


def test_package_versions_are_recorded_and_a_mixture_is_reported(project, tmp_path):
    site = tmp_path / "environment/site-packages"
    project.write_file(site / "toy/__init__.py", "")
    project.write_file(site / "toy_kit-1.0.dist-info/RECORD", "toy/__init__.py,,\n")
    project.write_script(f"PYTHONPATH={site} {PYTHON} -c 'import toy'; probability=0.5")
    project.run_sweep()
    (site / "toy_kit-1.0.dist-info").rename(site / "toy_kit-2.0.dist-info")
    project.write_file(site / "toy/__init__.py", "# new")
    report = " ".join(project.run_sweep("--set", "seed=1..2").stdout.split())
    assert [job["package_versions"] for job in project.list_jobs()] == ["toy_kit==1.0", "toy_kit==2.0"]
    assert "toy_kit 1.0 and 2.0" in report


def test_static_binary_is_reported_and_its_listed_files_are_tracked(project):
    project.write_file("read.c", '#include <stdio.h>\nint main() { putchar(getc(fopen("a.cfg", "r"))); }')
    subprocess.run(["gcc", "-static", "-o", "read", "read.c"], cwd=project.directory, check=True)
    project.write_script("probability=0.$(./read)", program={"files": ["a.cfg"]})
    for digit in 2, 7:
        project.write_file("a.cfg", str(digit))
        assert "read, whose reads cannot be observed" in project.run_sweep().stderr
        assert project.read_probabilities() == [digit / 10]


def test_job_is_stale_when_a_shared_library_that_it_loads_is_rebuilt(project):
    project.write_function("import ctypes\ndef train(job): return predict(job, ctypes.CDLL('./value.so').get() / 10)")
    for digit in 2, 7:
        project.write_file("value.c", f"int get(void) {{ return {digit}; }}")
        subprocess.run(["gcc", "-shared", "-o", "value.so", "value.c"], cwd=project.directory, check=True)
        project.run_sweep()
        assert project.read_probabilities() == [digit / 10]


def test_released_jobs_are_valid_until_a_file_that_was_hashed_changes(project):
    write_inputs(project.directory)
    (project.directory / "program.yaml").rename(project.directory / "study.yaml")
    project.results.write_bytes(lzma.decompress((COMPATIBILITY / "format-1/program.h5.xz").read_bytes()))
    assert (project.count_jobs_run(), project.count_jobs_run("--set", "seed=1..4")) == (0, 3)
    project.write_file("model.awk", (project.directory / "model.awk").read_text() + "\n")
    assert project.count_jobs_run() == 9


@pytest.mark.parametrize(
    "template",
    [
        "printf '%s\\n' {text}",
        'printf "%s\\n" "{text}"',
        "printf '%s\\n' '{text}' # it's quoted",
        "# it's a comment\nprintf '%s\\n' \"$(printf %s {text})\"",
        "cat <<END\n{text}\nEND",
        "cat <<'END'\n{text}\nEND",
    ],
)
def test_placeholder_in_a_shell_script_stays_text(project, tmp_path, monkeypatch, template):
    text = "a;  touch executed $(touch executed) `touch executed` \"b' * \\n"
    (tmp_path / "scratch space").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch space"))
    script = f"{template}\nprobability=0.5; set -- {{dev}} {{test}} {{out}}; {PREDICT_CODE}"
    project.write_sweep({"command": ["env", "sh", "-ec", script]}, text=text)
    project.run_sweep()
    assert project.read_log(project.list_jobs()[0]).splitlines()[-1] == text
    assert not (project.directory / "executed").exists()


def test_quoted_setting_stays_text_and_a_silent_job_has_no_log(project):
    project.write_script('echo "$4" >> values; probability=0.5', "{release}", release=["3.1", "3.10", "007"])
    project.run_sweep()
    assert sorted((project.directory / "values").read_text().split()) == ["007", "3.1", "3.10"]
    assert not list(project.directory.glob("study.h5.logs/*"))
