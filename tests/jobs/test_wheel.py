"""The wheel is packaged from the existing objects and the system's libraries, and installed in a new environment."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.harness import BUILD, ROOT, build_mpirun_command, run_discosweep
from support.sweeps import assert_same_results, write_sweep

GLIBC_LIBRARIES = {"libc.so.6", "libm.so.6", "libresolv.so.2", "libdl.so.2", "libpthread.so.0", "librt.so.1"}


def run_command(*command, status=0, cwd=None, **variables):
    environment = {k: v for k, v in os.environ.items() if not re.match("MAKE|MFLAGS", k)} | variables
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel") / "my wheels"
    programs = [f"--assume-old={BUILD}/{name}" for name in ("discosweep", "single-rank/discosweep")]
    variables = [f"BUILD={BUILD}", f"PYTHON={sys.executable}", f"WHEEL_DIRECTORY={directory}"]
    run_command("make", "-s", "wheel", "WHEEL_LIBRARIES=system", *programs, *variables, cwd=ROOT)
    (path,) = directory.iterdir()
    return path


@pytest.fixture(scope="module")
def prefix(wheel):
    """A new environment with the wheel, but not the Python packages that it depends on."""
    directory = wheel.parent / "my env"
    run_command(sys.executable, "-m", "venv", "--without-pip", directory)
    run_command(sys.executable, "-m", "pip", "--python", directory / "bin/python", "install", "--no-deps", wheel)
    return directory.resolve()


def test_program_loads_only_bundled_libraries_and_glibc(prefix, tmp_path):
    (tmp_path / "libz.so.1").write_text("a module's incompatible library")
    listing = run_command("ldd", prefix / "bin/discosweep", LD_LIBRARY_PATH=str(tmp_path)).stdout
    paths = {Path(path).resolve() for path in re.findall(r"=> (.+) \(0x", listing)}
    bundled_paths = set((prefix / "libexec/discosweep").iterdir())
    assert bundled_paths <= paths and "not found" not in listing and "libmpi" not in listing
    assert {path.name for path in paths - bundled_paths} <= GLIBC_LIBRARIES


def test_tag_is_highest_required_glibc(wheel, prefix):
    symbols = run_command("nm", "-Du", prefix / "bin/discosweep", *(prefix / "libexec/discosweep").iterdir()).stdout
    minor_version = max(map(int, re.findall(r"@GLIBC_2\.(\d+)", symbols)))
    version = run_discosweep("--version").stdout.split()[1]
    assert wheel.name.startswith(f"discosweep-{version}-py3-none-manylinux_2_{minor_version}_")


def test_every_library_has_licence(prefix):
    text = (prefix / "share/doc/discosweep/LICENSE-libraries.txt").read_text()
    names = ", ".join(re.findall(r"^==== .*: (.*)\n\n---- ", text, re.MULTILINE)).split(", ")
    assert len(names) == len(list((prefix / "libexec/discosweep").iterdir()))
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text
    assert len(list(prefix.glob("lib/*/site-packages/discosweep-*.dist-info/licenses/LICENSE*"))) == 2


def test_demo_matches_source_build_and_is_plotted(prefix, tmp_path):
    arguments = ["run", prefix / "share/discosweep/demo/demo.yaml", "--set=seed=1..2", "--set=max_epochs=1"]
    run_command(prefix / "bin/discosweep", *arguments, "--out=wheel.h5", cwd=tmp_path)
    run_discosweep(*arguments, "--out=source.h5", cwd=tmp_path)
    assert_same_results(tmp_path / "wheel.h5", tmp_path / "source.h5")
    dependency_directory = str(Path(pytest.__file__).parents[1])
    run_command(prefix / "bin/discosweep-plot", "wheel.h5", cwd=tmp_path, PYTHONPATH=dependency_directory)
    assert (tmp_path / "wheel-figures/seeds.pdf").read_bytes().startswith(b"%PDF")
    assert os.access(prefix / "share/discosweep/slurm/submit-array", os.X_OK)


def test_launcher_with_several_tasks_is_rejected_once(prefix, tmp_path):
    command = [prefix / "bin/discosweep", "run", write_sweep(tmp_path / "s.yaml", seed=1, max_epochs=1)]
    stderr = run_command(*build_mpirun_command(2), *command, status=2, cwd=tmp_path).stderr
    assert stderr.count("a multi-node run needs a build against the site's MPI") == 1
    assert "no MPI" in run_command(*command, status=2, cwd=tmp_path, PMIX_RANK="0").stderr  # no task count
    assert os.listdir(tmp_path) == ["s.yaml"]
    run_command(*build_mpirun_command(1), *command, cwd=tmp_path)
