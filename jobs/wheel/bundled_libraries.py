"""Finds the shared libraries that a program loads, the glibc version that they require, and their licences."""

import functools
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

GLIBC_LIBRARY = re.compile(r"(lib(c|m|mvec|dl|rt|pthread|resolv|util)|ld-linux.*)\.so\.\d+")


class PackagingError(Exception):
    """A failure that is reported as one line."""


@dataclass(frozen=True)
class Package:
    """The conda or Debian package that installed a library."""

    description: str
    licence_files: tuple[Path, ...]


def read_command_output(*command: str | Path, **variables: str) -> str:
    """Runs `command` with `variables` added to the environment, and returns its standard output."""
    environment = os.environ | {"LC_ALL": "C"} | variables
    try:
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise PackagingError(f"{command[0]} is missing; run: make deps") from None
    if result.returncode:
        raise PackagingError(f"{command[0]} failed: {result.stderr.strip() or result.stdout.strip()}")
    return result.stdout


def find_libraries(program: Path, search_directory: Path | None) -> dict[str, Path]:
    """Returns the path of each library outside glibc that `program` loads, by soname."""
    variables = {"LD_LIBRARY_PATH": str(search_directory)} if search_directory else {}
    listing = read_command_output("ldd", program, **variables)
    if missing := [line.strip() for line in listing.splitlines() if "not found" in line]:
        raise PackagingError(f"{missing[0]}; add the library's directory to LD_LIBRARY_PATH")
    libraries = re.findall(r"^\s*(\S+) => (.+) \(0x", listing, re.MULTILINE)
    return {soname: Path(path).resolve() for soname, path in libraries if not GLIBC_LIBRARY.fullmatch(soname)}


def find_required_glibc(binaries: list[Path]) -> tuple[int, int]:
    """Returns the highest glibc symbol version, as (major, minor), that the ELF files in `binaries` refer to."""
    headers = read_command_output("objdump", "--private-headers", *binaries)
    return max((int(major), int(minor)) for major, minor in re.findall(r" GLIBC_(\d+)\.(\d+)", headers))


@functools.cache
def index_conda_packages(prefix: Path) -> dict[Path, Package]:
    """Returns the package of each file under `prefix`/lib."""
    packages: dict[Path, Package] = {}
    for record_path in prefix.glob("conda-meta/*.json"):
        record = json.loads(record_path.read_text())
        licence_files = [
            *Path(record["extracted_package_dir"], "info/licenses").rglob("*"),
            *(prefix / name for name in record["files"] if name.startswith("share/licenses/")),
        ]
        if "GPL-3.0" in record["license"]:  # GCC's runtime libraries include only their exception to it
            licence_files.append(Path("/usr/share/common-licenses/GPL-3"))
        package = Package(
            f"{record['name']} {record['version']} ({record['license']}), conda-forge build {record['build']}",
            tuple(sorted(filter(Path.is_file, licence_files))),
        )
        packages |= {prefix / name: package for name in record["files"] if name.startswith("lib/")}
    return packages


@functools.cache
def index_debian_packages() -> dict[Path, str]:
    """Returns the name of the package of each installed library."""
    listing = read_command_output("dpkg-query", "--search", "*/lib*.so*", "*/lib*.a")
    entries = [(name, Path(path)) for name, path in re.findall(r"^(\S+): (/.*)", listing, re.MULTILINE)]
    return {path.parent.resolve() / path.name: name for name, path in entries}  # dpkg may record /usr/lib as /lib


def find_debian_package(library: Path) -> Package:
    """Returns the Debian package that installed `library`."""
    name = index_debian_packages().get(library)
    if not name:
        raise PackagingError(f"{library} is in no Debian or conda package, so its licence is unknown")
    version = read_command_output("dpkg-query", "--show", "--showformat=${Version}", name)
    copyright_file = Path("/usr/share/doc", name.partition(":")[0], "copyright")
    if not copyright_file.is_file():
        raise PackagingError(f"{copyright_file} is missing; reinstall {name} with its documentation")
    cited_paths = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", copyright_file.read_text())
    cited_files = sorted(filter(Path.is_file, map(Path, set(cited_paths))))
    return Package(f"{name} {version}, Debian package", (copyright_file, *cited_files))


def find_package(library: Path) -> Package:
    """Returns the package that installed `library`, which is a conda package if it is in a conda environment."""
    prefix = next((parent for parent in library.parents if (parent / "conda-meta").is_dir()), None)
    package = index_conda_packages(prefix).get(library) if prefix else find_debian_package(library)
    if not package or not package.licence_files:
        raise PackagingError(f"{library}: its licence is not in conda's package cache; create {prefix} again")
    return package


def format_licences(libraries: list[Path]) -> str:
    """Returns the package and the licence text of each of `libraries`."""
    file_names: dict[Package, list[str]] = {}
    for library in sorted(libraries):
        file_names.setdefault(find_package(library), []).append(library.name)
    sections = [
        "The libraries in this wheel. The sources of a conda-forge build are named by its recipe, in conda-forge's\n"
        'feedstock of that package; "apt-get source" downloads those of a Debian package.'
    ]
    for package, names in file_names.items():
        sections.append(f"==== {package.description}: {', '.join(names)}")
        sections += [f"---- {path.name}\n{path.read_text(errors='replace')}" for path in package.licence_files]
    return "\n\n".join(sections)
