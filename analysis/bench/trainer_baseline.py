"""One job of `transformer` as a plain Trainer script, after Hugging Face's guide to text classification.

Usage: python trainer_baseline.py TRAIN DEV TEST OUT TMP PRETRAINED_MODEL SEED LEARNING_RATE EPOCHS fp32|bf16
"""

import csv
import sys
from typing import Any

import torch
import transformers
from sklearn.metrics import f1_score


def read_rows(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def main() -> None:
    *table_paths, out_path, directory, pretrained_model, seed, learning_rate, epoch_count, precision = sys.argv[1:]
    train, dev, test = map(read_rows, table_paths)
    classes = sorted({row["label"] for row in train})
    transformers.set_seed(int(seed))
    tokeniser = transformers.AutoTokenizer.from_pretrained(pretrained_model)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        pretrained_model, num_labels=len(classes), dtype=torch.float32
    )

    def encode_rows(rows: list[dict[str, str]]) -> list[dict[str, Any]]:
        return [
            {
                **tokeniser(row["arg1"], row["arg2"], truncation=True, max_length=256),
                "label": classes.index(row.get("label", classes[0])),
            }
            for row in rows
        ]

    arguments = transformers.TrainingArguments(
        output_dir=directory,
        learning_rate=float(learning_rate),
        per_device_train_batch_size=16,
        per_device_eval_batch_size=16,
        num_train_epochs=int(epoch_count),
        warmup_steps=0.06,
        weight_decay=0.1,
        eval_strategy="epoch",
        save_strategy="epoch",
        save_total_limit=1,
        load_best_model_at_end=True,
        metric_for_best_model="f1",
        bf16=precision == "bf16",
        seed=int(seed),
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(
        model,
        arguments,
        train_dataset=encode_rows(train),
        eval_dataset=encode_rows(dev),
        data_collator=transformers.DataCollatorWithPadding(tokeniser),
        compute_metrics=lambda output: {
            "f1": f1_score(output.label_ids, output.predictions.argmax(1), average="macro")
        },
    )
    trainer.train()
    probabilities = torch.tensor(trainer.predict(encode_rows(dev + test)).predictions).softmax(1)
    with open(out_path, "w", encoding="utf-8", newline="") as file:
        rows = ([row["id"], *values] for row, values in zip(dev + test, probabilities.tolist(), strict=True))
        csv.writer(file).writerows([["id", *classes], *rows])


if __name__ == "__main__":
    main()
