"""The dependency rules of docs/architecture.md, checked on includes and on the symbols of object files."""

import functools
import graphlib
import re
import subprocess
from collections import defaultdict

import pytest
from support.harness import BUILD, ROOT

SOURCE = ROOT / "src"
# Each module may use the listed modules, and whatever those may use.
DIRECT_DEPENDENCIES = {
    "core/base": [],
    "core/schema": ["core/base"],
    "core/io": ["core/base"],
    "math/stats": ["core/base"],
    "math/kernels": ["core/base"],
    "math/ml": ["math/kernels", "math/stats"],
    "data/corpus": ["core/io", "math/stats"],
    "data/vectors": ["core/io"],
    "data/dataset": ["data/corpus", "core/schema"],
    "models/training": ["data/dataset", "data/vectors", "math/ml"],
    "models/english": ["models/training"],
    "models/japanese": ["models/training"],
    "models/external": ["models/training", "engine/process"],
    "models/transformer": ["models/english", "models/external"],
    "engine/process": ["core/base"],
    "engine/scheduler": ["engine/process"],
    "engine/config": ["models/training"],
    "engine/plan": ["engine/config"],
    "results/store": ["core/io", "core/schema"],
    "results/evaluation": ["results/store", "models/training"],
    "results/report": ["core/io", "core/schema"],
    "workflows/finalise": ["results/evaluation", "results/report"],
    "workflows/merge": ["workflows/finalise"],
    "workflows/runner": ["engine/plan", "engine/scheduler", "workflows/finalise"],
    "workflows/importer": ["models/external", "workflows/finalise"],
    "workflows/editor": ["workflows/importer"],
    "workflows/evaluator": ["workflows/importer", "workflows/runner"],
    "workflows/status": ["models/external", "results/store"],
    "workflows/errors": ["workflows/inference", "results/report"],
    "workflows/inference": ["results/evaluation"],
    "workflows/explain": ["workflows/inference", "models/english", "models/japanese", "results/report"],
    "workflows/mining": ["models/japanese"],
    "api": [f"workflows/{name}" for name in ("merge", "evaluator", "editor", "status", "errors", "explain", "mining")]
    + ["models/transformer"],
    "cli": [],
}
# The only module that may include each library's header, and refer to symbols that match the pattern.
LIBRARY_OWNERS = [
    ("mpi.h", r"P?MPI_|ompi_", "engine/scheduler"),
    ("hdf5.h", r"H5", "core/io"),
    ("cblas.h", r"cblas_|openblas_", "math/kernels"),
    ("xxhash.h", r"XXH", "core/base"),
    ("yaml.h", r"yaml_parser_", "core/io"),
    ("expat.h", r"XML_", "core/io"),
    ("csv.h", r"csv_parse$", "core/io"),
    ("zlib.h", r"gzread$", "core/io"),
    ("jansson.h", r"json_load", "core/io"),
    ("mecab.h", r"mecab_new", "models/japanese"),
    ("linear.h", r"train$", "math/ml"),
]


def find_module(path):
    return next((module for module in DIRECT_DEPENDENCIES if str(path).startswith(module + "/")), None)


@functools.cache
def get_allowed_modules(module):
    return {module}.union(*map(get_allowed_modules, DIRECT_DEPENDENCIES[module]))


def list_includes():
    for path in SOURCE.rglob("*.[ch]"):
        for header in re.findall(r'^#\s*include ["<](.+)[">]', path.read_text(), re.MULTILINE):
            yield path.relative_to(SOURCE), header


@pytest.fixture(scope="module")
def symbols():
    """Returns the source file that defines each global symbol, and the undefined symbols of each source file."""
    sources = {}
    for source in [*SOURCE.rglob("*.c"), *SOURCE.rglob("*.cpp")]:
        if source.parent.name == "preload":  # a separate library
            continue
        path = source.relative_to(SOURCE)
        objects = list((BUILD / "obj/src" / path.parent).glob(f"{path.stem}.*o"))
        assert objects, f"{path} has not been compiled"
        sources |= dict.fromkeys(map(str, objects), path)
    definitions, references = {}, defaultdict(set)
    for line in subprocess.check_output(["nm", "-gAP", *sources], text=True).splitlines():
        object_path, symbol, kind = re.match(r"(.*): (\S+) (\S)", line).groups()
        if kind == "U":
            references[sources[object_path]].add(symbol)
        else:
            definitions[symbol] = sources[object_path]
    return definitions, references


def test_includes_follow_dependency_table():
    for path, header in list_includes():
        assert find_module(path), f"{path} is in no module"
        assert find_module(header) in get_allowed_modules(find_module(path)) | {None}, f"{path} includes {header}"


def test_symbol_references_follow_dependency_table(symbols):
    definitions, references = symbols
    for path, names in references.items():
        for name in names & definitions.keys():
            is_public_call = find_module(path) == "cli" and name.startswith("discosweep_")
            is_allowed = find_module(definitions[name]) in get_allowed_modules(find_module(path))
            assert is_allowed or is_public_call, f"{path} uses {name} from {definitions[name]}"


def test_object_files_have_no_dependency_cycle(symbols):
    definitions, references = symbols
    graph = {path: {definitions[name] for name in names & definitions.keys()} for path, names in references.items()}
    order = list(graphlib.TopologicalSorter({path: graph[path] - {path} for path in graph}).static_order())
    assert set(order) >= graph.keys()


@pytest.mark.parametrize(("header", "pattern", "owner"), LIBRARY_OWNERS)
def test_library_is_used_by_one_module(symbols, header, pattern, owner):
    including_modules = {find_module(path) for path, name in list_includes() if name == header}
    calling_modules = {find_module(path) for path, names in symbols[1].items() for n in names if re.match(pattern, n)}
    assert including_modules | calling_modules == {owner}


def test_type_names_are_unique():
    paths_by_type = defaultdict(list)
    for path in SOURCE.rglob("*.[ch]"):
        for name in re.findall(r"^(?:typedef )?(?:struct|enum|union) (\w+)[^;\n(=]*\{", path.read_text(), re.MULTILINE):
            paths_by_type[name].append(str(path.relative_to(SOURCE)))
    assert paths_by_type and not {name: paths for name, paths in paths_by_type.items() if len(paths) > 1}
