"""Checks a pretrained model, or predicts with a fine-tuned one. It is embedded in discosweep; see transformer_script.h.

Usage: python transformer_commands.py REPLY_PATH COMMAND ARGUMENT...
REPLY_PATH receives the result or, with exit status 1, an error message.
"""

from __future__ import annotations

import array
import csv
import hashlib
import importlib
import importlib.util
import os
import signal
import sys
from pathlib import Path
from typing import Any

MIN_TRANSFORMERS_MAJOR_VERSION = 5
MODEL_FILE_SUFFIXES = {".json", ".txt", ".model", ".codes", ".safetensors", ".bin"}


class CommandError(Exception):
    """Its message has the cause and the fix."""


def import_model_module() -> Any:
    hint = f'run "{sys.executable} -m pip install --upgrade torch transformers", or select another Python'
    missing_names = [name for name in ("torch", "transformers") if not importlib.util.find_spec(name)]
    if missing_names:
        raise CommandError(f"{' and '.join(missing_names)} cannot be found in {sys.executable}; {hint}")
    try:
        module = importlib.import_module("discosweep_function")
    except Exception as error:
        raise CommandError(f"cannot import torch and transformers: {format_error(error)}; {hint}") from None
    version = module.transformers.__version__
    if int(version.split(".")[0]) < MIN_TRANSFORMERS_MAJOR_VERSION:
        raise CommandError(f"transformers {version} is older than {MIN_TRANSFORMERS_MAJOR_VERSION}.0; {hint}")
    return module


def format_error(error: Exception) -> str:
    return str(error).strip().split("\n")[0][:300].rstrip(".") or type(error).__name__


def hash_model_directory(directory: str) -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(directory).iterdir()):
        if path.suffix in MODEL_FILE_SUFFIXES and path.is_file():
            digest.update(os.fsencode(f"{path.name}\0{path.stat().st_size}\0"))
            with open(path, "rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()


def find_hub_commit(name: str, revision: str, local_files_only: bool = False) -> str:
    if not local_files_only:
        print(f"{name} is not in the Hugging Face cache; downloading it.", file=sys.stderr)
    hub = importlib.import_module("huggingface_hub")
    path = hub.hf_hub_download(name, "config.json", revision=revision, local_files_only=local_files_only)
    return Path(path).parent.name


def check_model(reference: str) -> bytes:
    """Loads the model, which downloads it if necessary. Returns three lines: a reference that always selects this
    version of it, its revision, and its number of parameters."""
    module = import_model_module()
    try:
        if os.path.isdir(reference):
            pinned_reference, revision = reference, hash_model_directory(reference)
        elif reference.startswith((".", "/", "~")):
            raise OSError(f"{os.path.abspath(reference)} is not a directory")
        else:
            revision = module.load_pretrained(find_hub_commit, reference)
            pinned_reference = f"{reference.partition('@')[0]}@{revision}"
        model, _ = module.load_classifier(pinned_reference, 2)
        module.load_tokeniser(pinned_reference)
    except Exception as error:
        raise CommandError(
            f'cannot load pretrained_model "{reference}": {format_error(error)}; specify a hub name, or a directory '
            'relative to the sweep file. To fill the cache, use "run --dry-run" on a node that has a network'
        ) from None
    return os.fsencode(f"{pinned_reference}\n{revision}\n{model.num_parameters()}")


def predict_table(directory: str, table_path: str, batch_size: str, max_length: str, append_frames: str) -> bytes:
    """Returns the probabilities as floats, with one column for each class."""
    module = import_model_module()
    settings = module.Settings(
        directory, batch_size=int(batch_size), max_length=int(max_length), append_frames=append_frames == "1"
    )
    csv.field_size_limit(2**31 - 1)
    with open(table_path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    try:
        load = module.transformers.AutoModelForSequenceClassification.from_pretrained
        model = module.load_pretrained(load, directory, trust_remote_code=False)
        module.load_tokeniser(directory)
    except Exception as error:
        raise CommandError(f"cannot load {directory}: {format_error(error)}; restore that directory") from None
    probabilities = module.predict_rows(model.to(module.select_device()), rows, settings)
    return array.array("f", probabilities.flatten().tolist()).tobytes()


def run_command(reply_path: str, command: str, *arguments: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        Path(reply_path).write_bytes(check_model(*arguments) if command == "check" else predict_table(*arguments))
    except CommandError as error:
        Path(reply_path).write_bytes(os.fsencode(str(error)))
        return 1
    return 0


if __name__ == "__main__":
    os._exit(run_command(*sys.argv[1:]))  # unloading PyTorch would take another second
