"""Serves the jobs of one `function:` in the user's Python. It is embedded in discosweep, and needs no other package.

Usage: python function_worker.py FILE.py:NAME or MODULE:NAME. function_job.c describes the messages on descriptor 3.
"""

from __future__ import annotations

import array
import contextlib
import csv
import functools
import gc
import importlib
import importlib.machinery
import importlib.util
import json
import math
import os
import random
import signal
import struct
import sys
import traceback

TYPE_CHECKING = False  # importing `typing` would add to the start-up time
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any

CHANNEL_DESCRIPTOR = 3
MAX_MESSAGE_BYTES = 600


class ContractError(Exception):
    """The function is missing or has returned an invalid value. Its traceback would be of no use."""


@functools.lru_cache(maxsize=32)
def read_table(path: str, has_integer_labels: bool) -> list[dict[str, Any]]:
    previous_limit = csv.field_size_limit(2**31 - 1)
    with open(path, encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file, delimiter="\t"))
    csv.field_size_limit(previous_limit)
    for row in rows:
        if has_integer_labels and "label" in row:
            row["label"] = int(row["label"])
    return rows


def convert_metric(value: Any) -> Any:
    """Returns `value`, which may be a NumPy or PyTorch scalar, as a value that JSON can represent."""
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


class Job:
    """The argument of the function. docs/programs.md describes its attributes."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self.id: str = request["id"]
        self.seed: int = request["seed"]
        self.relation: str = request["relation"]
        self.fold: int = request["fold"]
        self.classes: list[str] = request["classes"].split(";")
        self.settings: dict[str, Any] = request["settings"]

    def __repr__(self) -> str:
        return f"Job(id={self.id!r}, relation={self.relation!r}, seed={self.seed}, settings={self.settings!r})"

    def _copy_table(self, split: str) -> list[dict[str, Any]]:
        """Each job gets its own rows, so that it may shuffle or edit them."""
        return list(map(dict.copy, read_table(self._request[split], self._request["relation"] != "all")))

    @functools.cached_property
    def train(self) -> list[dict[str, Any]]:
        return self._copy_table("train")

    @functools.cached_property
    def dev(self) -> list[dict[str, Any]]:
        return self._copy_table("dev")

    @functools.cached_property
    def test(self) -> list[dict[str, Any]]:
        return self._copy_table("test")

    def _create_directory(self, name: str) -> Any:
        from pathlib import Path

        path = Path(self._request[name])
        path.mkdir(parents=True, exist_ok=True)
        return path

    @functools.cached_property
    def checkpoint_directory(self) -> Any:
        return self._create_directory("checkpoint_directory")

    @functools.cached_property
    def output_directory(self) -> Any:
        return self._create_directory("output_directory")

    def log_metrics(self, **metrics: Any) -> None:
        line = json.dumps({name: convert_metric(value) for name, value in metrics.items()})
        os.makedirs(os.path.dirname(self._request["metrics_file"]), exist_ok=True)
        with open(self._request["metrics_file"], "a", encoding="utf-8") as file:
            file.write(line + "\n")


class RandomSeeder:
    """Seeds the global generators before each job. It is also an import hook, which seeds a library that a job imports:
    otherwise the first job of a process would be unseeded."""

    SEED_FUNCTIONS = (("numpy.random", "seed"), ("torch", "manual_seed"))

    def __init__(self) -> None:
        self.seed = 0

    def seed_library(self, name: str) -> None:
        if name in sys.modules:
            getattr(sys.modules[name], dict(self.SEED_FUNCTIONS)[name])(self.seed % 2**32)

    def seed_all(self, seed: int) -> None:
        self.seed = seed
        random.seed(seed)
        for name, _ in self.SEED_FUNCTIONS:
            self.seed_library(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in dict(self.SEED_FUNCTIONS):
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            execute_module = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                state = random.getstate()
                execute_module(module)
                random.setstate(state)
                self.seed_library(name)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec


class ProcessState:
    """The state that the function's module set up, which is restored after each job."""

    SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGALRM)

    def __init__(self) -> None:
        self.directory = os.getcwd()
        self.environment = dict(os.environb)
        self.handlers = [signal.getsignal(number) for number in self.SIGNALS]
        self.streams = sys.stdout, sys.stderr
        torch = sys.modules.get("torch")
        self.torch_dtype = torch.get_default_dtype() if torch else None
        self.has_gradients = torch.is_grad_enabled() if torch else True

    def restore(self) -> None:
        os.chdir(self.directory)
        if dict(os.environb) != self.environment:
            os.environb.clear()
            os.environb.update(self.environment)
        signal.alarm(0)
        for index, number in enumerate(self.SIGNALS):
            if self.handlers[index] is not None and signal.getsignal(number) is not self.handlers[index]:
                signal.signal(number, self.handlers[index])
        sys.stdout, sys.stderr = self.streams
        torch = sys.modules.get("torch")
        if torch:
            torch.set_default_dtype(self.torch_dtype or torch.float32)
            torch.set_grad_enabled(self.has_gradients)
            if torch.cuda.is_initialized():
                gc.collect()  # a model in a reference cycle still has its GPU memory
                torch.cuda.empty_cache()


class MissingModuleFinder:
    """Comes last in sys.meta_path. Python finds modules in cached directory listings, so this tests for the files of a
    missing one, which makes the job stale when one of them is created."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> None:
        for directory in sys.path if path is None else path:
            for suffix in (".py", "/__init__.py"):
                os.path.exists(os.path.join(directory, name.rpartition(".")[2] + suffix))


def load_function(reference: str) -> Callable[[Job], Any]:
    """Imports the function as `python FILE.py` or `python -m MODULE` would, but not as `__main__`."""
    location, name = reference.rsplit(":", 1)
    sys.argv[:] = [location]
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]
    if location.endswith(".py"):
        path = os.path.abspath(os.path.expanduser(location))
        sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
        spec = importlib.util.spec_from_file_location(os.path.basename(path)[: -len(".py")], path)
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(spec.name, module)
        spec.loader.exec_module(module)
    else:
        sys.path.insert(0, os.getcwd())
        module = importlib.import_module(location)
    function: Callable[[Job], Any] | None = getattr(module, name, None)
    if not callable(function):
        raise ContractError(f'{location} has no function "{name}"')
    return function


def convert_probabilities(values: Any, split: str, pair_count: int, class_count: int) -> array.array[float]:
    """`class_count` is 0 for a binary relation."""
    shape = f"({pair_count}, {class_count})" if class_count else f"({pair_count},)"
    hint = "a column for each of job.classes" if class_count else "the probability of the positive class"
    error = ContractError(f"the {split} probabilities must be numbers of shape {shape}: for each pair, {hint}")
    values = values.to_numpy() if hasattr(values, "to_numpy") else values
    rows = values.tolist() if hasattr(values, "tolist") else values
    try:
        if len(rows) != pair_count:
            raise ContractError(f"the function returned {len(rows)} {split} probabilities for {pair_count} pairs")
        if isinstance(rows, (dict, set)) or (class_count and any(len(row) != class_count for row in rows)):
            raise error
        numbers = array.array("f", [value for row in rows for value in row] if class_count else rows)
    except (TypeError, OverflowError):
        raise error from None
    if numbers and not (min(numbers) >= 0 and max(numbers) <= 1 and sum(numbers) >= 0):  # the sum detects NaN
        index = next(index for index, number in enumerate(numbers) if not 0 <= number <= 1)
        raise ContractError(
            f"{numbers[index]:g}, for job.{split}[{index // max(class_count, 1)}], is not a probability"
        )
    return numbers


def run_job(function: Callable[[Job], Any], request: dict[str, Any]) -> bytes:
    result = function(Job(request))
    if not isinstance(result, (tuple, list)) or len(result) != 2:
        raise ContractError(f"the function must return (dev, test) probabilities, not {type(result).__name__}")
    class_count = len(request["classes"].split(";")) if request["relation"] == "all" else 0
    dev = convert_probabilities(result[0], "dev", request["dev_count"], class_count)
    return (dev + convert_probabilities(result[1], "test", request["test_count"], class_count)).tobytes()


def report_exception(error: BaseException) -> str:
    """Prints the user's part of the traceback, and returns one line that summarises it."""
    frame = error.__traceback__
    while frame and frame.tb_frame.f_code.co_filename.startswith((__file__, "<frozen importlib", importlib.__file__)):
        frame = frame.tb_next
    if isinstance(error, ContractError):
        print(error, file=sys.__stderr__)
        return str(error)
    traceback.print_exception(type(error), error, frame, file=sys.__stderr__)
    entries = traceback.extract_tb(frame)
    own_entries = [
        entry for entry in entries if not any(part in entry.filename for part in ("-packages/", "/lib/python", "<"))
    ]
    location = "".join(
        f"{os.path.basename(entry.filename)}:{entry.lineno}: " for entry in (own_entries or entries)[-1:]
    )
    return f"{location}{type(error).__name__}: {' '.join(str(error).split())}"


def serve_jobs(reference: str) -> None:
    os.set_inheritable(CHANNEL_DESCRIPTOR, False)
    process_id = os.getpid()
    seeder = RandomSeeder()
    sys.meta_path.insert(0, seeder)
    sys.meta_path.append(MissingModuleFinder())
    with open(CHANNEL_DESCRIPTOR, "rb") as requests, open(CHANNEL_DESCRIPTOR, "wb", closefd=False) as replies:

        def send_reply(has_failed: bool, payload: bytes) -> None:
            if os.getpid() != process_id:  # the function has forked, and this is the child
                os._exit(has_failed)
            for stream in (sys.__stdout__, sys.__stderr__):
                if stream and not stream.closed:
                    stream.flush()
            os.close(os.open(os.devnull, os.O_WRONLY))  # the preload library lists the loaded libraries at each write
            with contextlib.suppress(ConnectionError):  # in the grace period, the other end is closed
                replies.write(struct.pack("=II", has_failed, len(payload)) + payload)
                replies.flush()

        try:
            seeder.seed_all(0)
            function = load_function(reference)
            state = ProcessState()
            for line in requests:
                request = json.loads(line)
                seeder.seed_all(request["seed"])
                probabilities = run_job(function, request)
                state.restore()
                send_reply(False, probabilities)
        except BaseException as error:
            send_reply(True, report_exception(error).encode(errors="replace")[:MAX_MESSAGE_BYTES])
            requests.read()


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        serve_jobs(sys.argv[1])
