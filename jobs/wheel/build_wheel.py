"""Packages the program, its shared libraries, its data files and the Python package as one wheel, and prints its path.

pip installs the wheel's data files under the environment's prefix, so bin/discosweep is the program itself.
"""

import argparse
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

from bundled_libraries import PackagingError, find_libraries, find_required_glibc, format_licences, read_command_output

ROOT = Path(__file__).resolve().parents[2]
DESCRIPTION = "Sweeps and significance tests for discourse-relation classifiers"
LIBRARY_DIRECTORY = "libexec/discosweep"
# The preload library is embedded in the program, where objdump does not see it, and is compiled for the same glibc.
MIN_GLIBC = (2, 28)


def set_library_path(binary: Path, library_path: str) -> None:
    """Sets DT_RPATH. Unlike DT_RUNPATH, it takes precedence over the LD_LIBRARY_PATH of a cluster's modules."""
    read_command_output("patchelf", "--remove-rpath", binary)
    read_command_output("patchelf", "--force-rpath", "--set-rpath", library_path, binary)


def stage_binaries(program: Path, prefix: Path, search_directory: Path | None) -> list[Path]:
    """Copies `program` and its libraries under `prefix`, and returns the original paths of the libraries."""
    staged_program = prefix / "bin/discosweep"
    staged_program.parent.mkdir()
    read_command_output("strip", "--strip-debug", "-o", staged_program, program)
    set_library_path(staged_program, f"$ORIGIN/../{LIBRARY_DIRECTORY}")
    libraries = find_libraries(staged_program, search_directory)
    (prefix / LIBRARY_DIRECTORY).mkdir(parents=True)
    for soname, path in libraries.items():
        shutil.copyfile(path, prefix / LIBRARY_DIRECTORY / soname)
        read_command_output("patchelf", "--remove-rpath", prefix / LIBRARY_DIRECTORY / soname)  # inherits the program's
    return list(libraries.values())


def write_project(project: Path, platform_tag: str) -> None:
    """Writes a setuptools project of the Python package, whose data files are those under `project`/prefix."""
    shutil.copytree(ROOT / "analysis/src", project / "src", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    shutil.copy(ROOT / "LICENSE", project)
    metadata = (ROOT / "analysis/pyproject.toml").read_text()
    metadata = re.sub(r"(?m)^name = .*", 'name = "discosweep"', metadata, count=1)
    metadata = re.sub(r"(?m)^description = .*", f'description = "{DESCRIPTION}"', metadata, count=1)
    (project / "pyproject.toml").write_text(metadata)
    data_files = [
        (str(path.parent.relative_to(project / "prefix")), [str(path.relative_to(project))])
        for path in sorted((project / "prefix").rglob("*"))
        if path.is_file()
    ]
    arguments = {"data_files": data_files, "options": {"bdist_wheel": {"plat_name": platform_tag}}}
    (project / "setup.py").write_text(f"import setuptools\nsetuptools.setup(**{arguments!r})\n")


def build_wheel(options: argparse.Namespace, project: Path) -> Path:
    """Builds the wheel in the empty directory `project`, and returns its path in options.output_directory."""
    prefix = project / "prefix"
    shutil.copytree(options.data_directory, prefix / "share")
    libraries = stage_binaries(options.program, prefix, options.search_directory)
    licences = format_licences(libraries + [path.resolve() for path in options.static_library])
    for directory in project, prefix / "share/doc/discosweep":
        (directory / "LICENSE-libraries.txt").write_text(licences)
    major, minor = max(MIN_GLIBC, find_required_glibc([prefix / "bin/discosweep", *libraries]))
    write_project(project, f"manylinux_{major}_{minor}_{platform.machine()}")
    read_command_output(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", project / "dist", project)
    (wheel,) = (project / "dist").iterdir()
    options.output_directory.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(wheel, options.output_directory / wheel.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="the program, linked without MPI")
    parser.add_argument("--data-directory", type=Path, required=True, help="the contents of share/")
    parser.add_argument("--output-directory", type=Path, required=True)
    parser.add_argument("--search-directory", type=Path, help="the libraries, if they are not the system's")
    parser.add_argument("--static-library", type=Path, action="append", default=[], help="one that needs a licence")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as project:
            print(build_wheel(options, Path(project)))
    except PackagingError as error:
        sys.exit(f"make wheel: {error}")


if __name__ == "__main__":
    main()
