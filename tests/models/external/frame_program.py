"""An external program for the tests: frame_program.py TRAIN DEV TEST OUT FAULT [ARGUMENT...].

Its score for a pair is proportional to the positive rate among the training pairs with the same frame features.
"""

import csv
import os
import signal
import subprocess
import sys
import time


def read_pairs(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def get_frame_features(pair):
    return "Start" in pair["frames1"], "Finish" in pair["frames2"]


train_path, dev_path, test_path, output_path, fault = sys.argv[1:6]
print("columns", *read_pairs(train_path)[0], "|", *read_pairs(test_path)[0], "| arguments", sys.argv[6:])
labels_by_features = {}
for pair in read_pairs(train_path):
    labels_by_features.setdefault(get_frame_features(pair), []).append(int(pair["label"]))
rows = []
for pair in read_pairs(test_path) + read_pairs(dev_path):
    labels = labels_by_features[get_frame_features(pair)]
    rows.append((pair["id"], sum(labels) / len(labels) / 4))  # below 0.5, so that only a tuned threshold works

if fault == "crash":
    os.kill(os.getpid(), signal.SIGSEGV)
if fault == "exception":
    raise ValueError("no such layer")
if fault == "hang":
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    print("pids", os.getppid(), os.getpid(), child.pid)
    time.sleep(600)
if fault == "unbounded_output":
    while True:
        os.write(1, b"x" * 65535 + b"\n")
if fault == "long_output":
    print("progress\n" * 200_000 + "final line")
if fault == "missing_row":
    rows.pop()
if fault == "nan":
    rows[3] = (rows[3][0], float("nan"))
if fault != "missing_file":
    with open(output_path, "w", newline="") as file:
        csv.writer(file).writerows([("id", "probability"), *rows])
