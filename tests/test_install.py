"""The release's tarball is built and installed once, and used outside the checkout."""

import csv
import os
import re
import shlex
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from support.external import list_comparisons
from support.harness import ROOT
from support.sweeps import read_table, write_sweep

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="make dist needs a git checkout")

CC = shutil.which("gcc-16") or "gcc"


def run_command(*command, cwd=None, **variables):
    environment = {k: v for k, v in os.environ.items() if not re.match("MAKE|MFLAGS|BUILD$|CFLAGS$", k)} | variables
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def list_files(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The install prefix. Its sibling directories are a staged copy and an uninstalled one; the source is deleted."""
    base_directory = tmp_path_factory.mktemp("release")
    run_command(
        "tar", "-xf", run_command("make", "-s", "dist", f"BUILD={base_directory}", cwd=ROOT).strip(), cwd=base_directory
    )
    (source,) = (path for path in base_directory.iterdir() if path.is_dir())
    make = ["make", "-s", "-j2", "CFLAGS=-O0"]
    run_command(*make, "install", f"PREFIX={base_directory}/my tools", cwd=source)
    run_command(*make, "install", "PREFIX=/usr", f"DESTDIR={base_directory}/staged", cwd=source)
    shutil.copytree(base_directory / "my tools", base_directory / "removed", symlinks=True)
    (base_directory / "removed/share/discosweep/demo/mine.h5").touch()
    run_command(*make, "uninstall", "PREFIX=../removed", cwd=source)
    shutil.rmtree(source)
    return base_directory / "my tools"


def test_demo_runs_from_installed_copy(prefix, tmp_path):
    demo = prefix / "share/discosweep/demo/demo.yaml"
    run_command(prefix / "bin/discosweep", "run", demo, "--set", "seed=1", "--set", "max_epochs=1", cwd=tmp_path)
    assert len(read_table(tmp_path / "demo.h5")) == 10
    assert os.access(prefix / "share/discosweep/slurm/submit-array", os.X_OK)


def test_destdir_stages_files_and_uninstall_removes_them(prefix):
    staged = prefix.with_name("staged") / "usr"
    assert list_files(staged) == list_files(prefix)
    assert "libdir=/usr/lib\n" in (staged / "lib/pkgconfig/discosweep.pc").read_text()
    assert list_files(prefix.with_name("removed")) == ["share/discosweep/demo/mine.h5"]


def test_library_exports_exactly_public_functions(prefix):
    exported = run_command("nm", "-D", "--defined-only", "-j", prefix / "lib/libdiscosweep.so").split()
    headers = run_command(CC, "-E", "-P", "-std=c99", "-I", prefix / "include", prefix / "include/discosweep.h")
    assert set(exported) == set(re.findall(r"\b(discosweep_\w+)\(", headers))


def test_example_builds_and_runs_against_installed_copy(prefix, tmp_path):
    flags = run_command("pkg-config", "--cflags", "--libs", "discosweep", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
    source, demo = prefix / "share/discosweep/examples/encoders.c", prefix / "share/discosweep/demo"
    run_command(CC, "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", source, *shlex.split(flags), cwd=tmp_path)
    write_sweep(tmp_path / "s.yaml", relation="Contingency", max_epochs=8)
    output = run_command("./a.out", "s.yaml", demo / "synthetic-pairs.tsv", "r.h5", cwd=tmp_path)
    assert list_comparisons(read_table(tmp_path / "r.h5", "tests")) == [
        ("hashed+lengths", "hashed"),
        ("hashed+lengths", "lengths"),
    ]
    jobs = {job["model"]: job for job in read_table(tmp_path / "r.h5")}
    assert jobs["hashed"]["test_f1"] > jobs["lengths"]["test_f1"] + 0.1
    with h5py.File(tmp_path / "r.h5") as file:
        assert abs(file[f"runs/{jobs['hashed']['id']}/weights/parameters_of_hashed"][:]).max() > 0.02
        stored = [file[f"runs/{job['id']}/predictions/test"][:] for job in read_table(tmp_path / "r.h5")]
    rows = [row for row in csv.DictReader(output.splitlines(), delimiter="\t") if row["split"] == "test"]
    assert any(
        np.allclose([float(row["Contingency"]) for row in rows], probabilities, atol=1e-4) for probabilities in stored
    )


def test_man_page_and_completion_match_help(prefix):
    page = (prefix / "share/man/man1/discosweep.1").read_text()
    assert '.SH "DISCOSWEEP IMPORT"' in page and r"\-\-dry\-run" in page
    code = '. "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); _discosweep "$2" "${!#}"; echo "${COMPREPLY[@]}"'
    bash = ["bash", "-c", code, "-", prefix / "share/bash-completion/completions/discosweep", prefix / "bin/discosweep"]
    assert run_command(*bash, "imp") == "import\n"
    assert run_command(*bash, "run", "--o") == "--out\n"
