"""Fine-tunes a Hugging Face encoder on argument pairs. This file is `model: transformer`; see docs/transformer.md.

To start a model of your own, copy it and declare it in the sweep file:

    programs:
      mine:
        function: transformer.py:train
        settings: {pretrained_model: FacebookAI/roberta-base, learning_rate: 1e-5}
        resources: {gpus: auto}
        raw_text: true
"""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import functools
import math
import os
import random
import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # otherwise loading a cached model contacts the hub

import torch
import transformers

CHECKPOINT_INTERVAL_SECONDS = 600  # limits the work that a SIGKILL or a node failure loses
BATCHES_PER_SORTED_GROUP = 50
PREDICTION_BATCH_FACTOR = 4  # of batch_size
GPU_WIDTH_MULTIPLE = 8  # in tokens, for tensor cores
MAX_GRADIENT_NORM = 1.0

Row = dict[str, Any]
Batch = dict[str, torch.Tensor]


@dataclasses.dataclass(frozen=True)
class Settings:
    """The defaults are the RoBERTa recipe of Liu and Strube (2023)."""

    pretrained_model: str = "FacebookAI/roberta-base"  # a directory, a hub name, or NAME@REVISION
    learning_rate: float = 1e-5
    batch_size: int = 16
    max_epochs: int = 10
    max_length: int = 256  # tokens of a pair
    warmup_ratio: float = 0.06
    weight_decay: float = 0.1
    append_frames: bool = False


# ---- The pretrained model ----


def load_pretrained(load: Callable[..., Any], reference: str, **options: Any) -> Any:
    """Calls `load`, such as a from_pretrained method. It uses the network only if the cache has no such model."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if os.path.isdir(reference):
        return load(reference, **options)
    name, _, revision = reference.partition("@")
    try:
        return load(name, revision=revision or "main", local_files_only=True, **options)
    except OSError:
        return load(name, revision=revision or "main", **options)


def read_tokeniser(name: str, **options: Any) -> Any:
    tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
    if len(tokeniser) <= len(tokeniser.all_special_tokens):  # the result of missing files
        raise OSError("it has no tokeniser files")
    if tokeniser.pad_token is None:
        raise ValueError("its tokeniser has no padding token; use an encoder such as BERT or RoBERTa")
    return tokeniser


@functools.lru_cache(maxsize=1)
def load_tokeniser(reference: str) -> Any:
    return load_pretrained(read_tokeniser, reference)


@functools.lru_cache(maxsize=1)
def load_classifier(reference: str, class_count: int) -> tuple[Any, set[str]]:
    """Returns a model that jobs copy, and the names of its parameters that are not pretrained."""
    model, report = load_pretrained(
        transformers.AutoModelForSequenceClassification.from_pretrained,
        reference,
        num_labels=class_count,
        dtype=torch.float32,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
        trust_remote_code=False,
    )
    new_names = {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}
    if 2 * len(new_names) > len(list(model.parameters())):
        raise ValueError(f"its weights do not match its config.json: {min(new_names)} is missing or has another shape")
    return model, new_names


def create_model(reference: str, class_names: list[str], seed: int) -> Any:
    template, new_names = load_classifier(reference, len(class_names))
    model = copy.deepcopy(template)
    model.config.id2label = dict(enumerate(class_names))
    model.config.label2id = {name: index for index, name in enumerate(class_names)}
    generator = torch.Generator().manual_seed(seed)
    for name, parameter in model.named_parameters():
        if name in new_names and parameter.ndim > 1:
            torch.nn.init.normal_(parameter, std=getattr(model.config, "initializer_range", 0.02), generator=generator)
        elif name in new_names and name.endswith("bias"):
            torch.nn.init.zeros_(parameter)
    return model.to(select_device())


def select_device() -> torch.device:
    """A job sees only the GPUs that it was assigned."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False
    return torch.device("cuda")


def compute_logits(model: Any, batch: Batch) -> torch.Tensor:
    uses_bf16 = model.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    with torch.autocast(model.device.type, torch.bfloat16, enabled=uses_bf16):
        return model(**batch).logits.float()


# ---- Text and batches ----


def get_argument_text(row: Row, argument_number: int, append_frames: bool) -> str:
    text: str = row[f"arg{argument_number}"]
    return f"{text} {row[f'frames{argument_number}']}".strip() if append_frames else text


class EncodedPairs:
    """The token ids of text pairs, padded to the longest."""

    def __init__(self, tokeniser: Any, texts: tuple[tuple[str, str], ...], max_length: int) -> None:
        first_texts, second_texts = map(list, zip(*texts, strict=True))
        encoding = tokeniser(
            first_texts, second_texts, truncation=True, max_length=max_length, padding=True, return_attention_mask=True
        )
        self.columns = {name: torch.tensor(values, dtype=torch.int32) for name, values in encoding.items()}
        self.lengths: list[int] = self.columns["attention_mask"].sum(dim=1).tolist()
        self.is_left_padded = tokeniser.padding_side == "left"

    def get_batch(self, indices: list[int], device: torch.device) -> Batch:
        multiple = GPU_WIDTH_MULTIPLE if device.type == "cuda" else 1
        width = math.ceil(max(self.lengths[index] for index in indices) / multiple) * multiple
        tokens = slice(-width, None) if self.is_left_padded else slice(width)
        return {
            name: column[indices, tokens].long().to(device, non_blocking=True) for name, column in self.columns.items()
        }


encode_texts = functools.lru_cache(maxsize=12)(EncodedPairs)


def encode_rows(rows: list[Row], model: Any, settings: Settings) -> EncodedPairs:
    tokeniser = load_tokeniser(settings.pretrained_model)
    max_length = min(settings.max_length, tokeniser.model_max_length)
    position_count = getattr(model.config, "max_position_embeddings", 0)
    if 0 < position_count < tokeniser.model_max_length:
        max_length = min(max_length, position_count - 2)  # RoBERTa reserves two positions
    texts = tuple(
        (get_argument_text(row, 1, settings.append_frames), get_argument_text(row, 2, settings.append_frames))
        for row in rows
    )
    return encode_texts(tokeniser, texts, max_length)


def split_list(items: list[int], size: int) -> list[list[int]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def draw_batches(lengths: list[int], batch_size: int, generator: random.Random) -> list[list[int]]:
    """Returns one epoch of random batches. The pairs of a batch have similar lengths, so they need little padding."""
    indices = generator.sample(range(len(lengths)), len(lengths))
    groups = split_list(indices, batch_size * BATCHES_PER_SORTED_GROUP)
    batches = [batch for group in groups for batch in split_list(sorted(group, key=lengths.__getitem__), batch_size)]
    generator.shuffle(batches)
    return batches


# ---- Prediction and scores ----


def predict_rows(model: Any, rows: list[Row], settings: Settings) -> torch.Tensor:
    """Returns the probabilities, of shape (rows, classes)."""
    model.eval()
    probabilities = torch.empty(len(rows), model.config.num_labels)
    if rows:
        pairs = encode_rows(rows, model, settings)
        order = sorted(range(len(rows)), key=pairs.lengths.__getitem__)
        for indices in split_list(order, PREDICTION_BATCH_FACTOR * settings.batch_size):
            with torch.no_grad():
                probabilities[indices] = compute_logits(model, pairs.get_batch(indices, model.device)).softmax(1).cpu()
    return probabilities


def compute_macro_f1(probabilities: torch.Tensor, labels: torch.Tensor) -> float:
    predictions = probabilities.argmax(dim=1)
    predicted, gold, correct = (
        torch.bincount(classes, minlength=probabilities.shape[1]).double()
        for classes in (predictions, labels, labels[predictions == labels])
    )
    return float((2 * correct / (predicted + gold).clamp(min=1)).mean())


def compute_max_binary_f1(probabilities: torch.Tensor, labels: torch.Tensor) -> float:
    """Returns the F1 of class 1 at its best threshold, which is how the report scores a binary job on dev."""
    values, order = probabilities[:, 1].sort(descending=True)
    f1 = 2 * labels[order].cumsum(0).double() / (torch.arange(1, len(labels) + 1) + labels.sum())
    is_last_of_value = torch.cat([values[:-1] > values[1:], torch.tensor([True])])
    return float(f1[is_last_of_value].max())


# ---- Training ----


def compute_gradients(model: Any, batch: Batch, labels: torch.Tensor, dropout_seed: int) -> torch.Tensor:
    """Sets the clipped gradients of `model`, and returns the loss."""
    is_on_gpu = model.device.type == "cuda"
    (torch.cuda.default_generators[0] if is_on_gpu else torch.default_generator).manual_seed(dropout_seed)
    model.zero_grad()
    loss = torch.nn.functional.cross_entropy(compute_logits(model, batch), labels)
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
    return loss.detach()


class TrainingState:
    """All that a checkpoint contains. The batches and the dropout masks are functions of the seed and the step."""

    def __init__(self, model: Any, settings: Settings, checkpoint_path: Path) -> None:
        self.model = model
        self.checkpoint_path = checkpoint_path
        self.checkpoint_time = time.monotonic()
        matrices = [parameter for parameter in model.parameters() if parameter.ndim > 1]
        vectors = [parameter for parameter in model.parameters() if parameter.ndim <= 1]
        groups = [{"params": matrices, "weight_decay": settings.weight_decay}, {"params": vectors, "weight_decay": 0}]
        self.optimiser = torch.optim.AdamW(groups, fused=True)
        self.step_count = 0
        self.loss_sum = torch.zeros((), device=model.device)  # of the current epoch
        self.best_dev_f1 = -1.0
        self.best_weights: dict[str, torch.Tensor] = {}

    def save_checkpoint(self) -> None:
        progress = self.step_count, self.loss_sum, self.best_dev_f1, self.best_weights
        temporary_path = self.checkpoint_path.with_suffix(".tmp")
        with open(temporary_path, "wb") as file:
            torch.save((self.model.state_dict(), self.optimiser.state_dict(), progress), file)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(self.checkpoint_path)
        self.checkpoint_time = time.monotonic()
        print(f"Saved a checkpoint after step {self.step_count}", flush=True)

    def load_checkpoint(self) -> None:
        weights, optimiser_state, progress = torch.load(self.checkpoint_path, map_location=self.model.device)
        self.model.load_state_dict(weights)
        self.optimiser.load_state_dict(optimiser_state)
        self.step_count, self.loss_sum, self.best_dev_f1, self.best_weights = progress
        print(f"Resumed after step {self.step_count}", flush=True)

    def keep_weights_if_best(self, dev_f1: float) -> None:
        if dev_f1 > self.best_dev_f1:
            self.best_dev_f1 = dev_f1
            self.best_weights = {name: tensor.clone() for name, tensor in self.model.state_dict().items()}


@contextlib.contextmanager
def defer_termination() -> Iterator[list[int]]:
    """Yields a list that becomes non-empty on SIGTERM. The signal is then raised again at the end of the block."""
    signals: list[int] = []
    previous_handler = signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
    try:
        yield signals
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    if signals:
        signal.raise_signal(signal.SIGTERM)
        raise SystemExit("terminated by SIGTERM")


def compute_learning_rate(settings: Settings, step_index: int, total_step_count: int) -> float:
    """A linear warm-up from 0, then a linear decay to 0."""
    warmup_step_count = math.ceil(settings.warmup_ratio * total_step_count)
    if step_index < warmup_step_count:
        return settings.learning_rate * step_index / warmup_step_count
    return settings.learning_rate * (total_step_count - step_index) / (total_step_count - warmup_step_count)


def select_labelled_rows(job: Any, rows: list[Row]) -> tuple[list[Row], torch.Tensor]:
    """Returns the rows that have one of the job's classes, and their class indices."""
    rows = [row for row in rows if row["label"] != ""]
    labels = [job.classes.index(row["label"]) if job.relation == "all" else row["label"] for row in rows]
    return rows, torch.tensor(labels, dtype=torch.long)


def compute_dev_f1(job: Any, model: Any, settings: Settings) -> float:
    """As in the report, a prediction of any of a pair's senses is correct."""
    rows, labels = select_labelled_rows(job, job.dev)
    probabilities = predict_rows(model, rows, settings)
    if job.relation != "all":
        return compute_max_binary_f1(probabilities, labels)
    for row_index, class_index in enumerate(probabilities.argmax(dim=1).tolist()):
        senses = rows[row_index]["sense"].lower().split(";")
        if any(f"{sense}.".startswith(f"{job.classes[class_index].lower()}.") for sense in senses):
            labels[row_index] = class_index
    return compute_macro_f1(probabilities, labels)


def fine_tune_model(job: Any, model: Any, settings: Settings) -> None:
    """Trains `model`, and leaves it with the weights of the epoch that has the best dev F1."""
    train_rows, train_labels = select_labelled_rows(job, job.train)
    pairs = encode_rows(train_rows, model, settings)
    steps_per_epoch = math.ceil(len(train_rows) / settings.batch_size)
    total_step_count = settings.max_epochs * steps_per_epoch
    state = TrainingState(model, settings, job.checkpoint_directory / "checkpoint.pt")
    if state.checkpoint_path.exists():
        state.load_checkpoint()

    with defer_termination() as pending_signals:
        while state.step_count < total_step_count and not pending_signals:
            epoch_index, first_batch_index = divmod(state.step_count, steps_per_epoch)
            generator = random.Random(f"{job.seed} {epoch_index}")
            batches = draw_batches(pairs.lengths, settings.batch_size, generator)
            dropout_seeds = [generator.getrandbits(63) for _ in batches]
            model.train()
            for batch_index in range(first_batch_index, steps_per_epoch):
                if time.monotonic() - state.checkpoint_time > CHECKPOINT_INTERVAL_SECONDS:
                    state.save_checkpoint()
                if pending_signals:
                    break
                batch = pairs.get_batch(batches[batch_index], model.device)
                labels = train_labels[batches[batch_index]].to(model.device, non_blocking=True)
                state.loss_sum += compute_gradients(model, batch, labels, dropout_seeds[batch_index])
                for group in state.optimiser.param_groups:
                    group["lr"] = compute_learning_rate(settings, state.step_count, total_step_count)
                state.optimiser.step()
                state.step_count += 1
            else:
                loss = float(state.loss_sum) / steps_per_epoch
                if not math.isfinite(loss):
                    raise FloatingPointError(f"the loss is {loss} in epoch {epoch_index + 1}; lower learning_rate")
                dev_f1 = compute_dev_f1(job, model, settings)
                job.log_metrics(epoch=epoch_index + 1, loss=loss, dev_f1=dev_f1)
                state.keep_weights_if_best(dev_f1)
                state.loss_sum.zero_()
        if pending_signals:
            state.save_checkpoint()
    model.load_state_dict(state.best_weights)


def train(job: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns the dev and test probabilities, and saves the model in Hugging Face's format."""
    names = {field.name for field in dataclasses.fields(Settings)}
    settings = Settings(**{name: value for name, value in job.settings.items() if name in names})
    is_binary = job.relation != "all"
    class_names = [f"not {job.relation}", job.relation] if is_binary else job.classes
    model = create_model(settings.pretrained_model, class_names, job.seed)
    print(f"Training on {torch.cuda.get_device_name() if model.device.type == 'cuda' else 'the CPU'}", flush=True)
    fine_tune_model(job, model, settings)
    model.save_pretrained(job.output_directory)
    load_tokeniser(settings.pretrained_model).save_pretrained(job.output_directory)
    dev, test = (predict_rows(model, rows, settings) for rows in (job.dev, job.test))
    return (dev[:, 1], test[:, 1]) if is_binary else (dev, test)
