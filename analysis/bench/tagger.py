"""Scores and times the built-in frame tagger on held-out documents of FrameNet 1.7.

The split is open-sesame's. The tagger is trained on a copy of the release that excludes the dev and test documents, any
other occurrence of their sentences, and their contribution to the annotation counts of the lexicon.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

HELD_OUT_DOCUMENTS = {
    "dev": {
        "ANC": "110CYL072",
        "KBEval": "MIT",
        "LUCorpus-v0.3": "20000415_apw_eng-NEW ENRON-pearson-email-25jul02",
        "Miscellaneous": "Hijack",
        "NTI": "NorthKorea_NuclearOverview WMDNews_062606",
        "PropBank": "TicketSplitting",
    },
    "test": {
        "ANC": "110CYL067 110CYL069 112C-L013 IntroHongKong StephanopoulosCrimes WhereToHongKong",
        "KBEval": "atm Brandeis cycorp parc Stanford utd-icsi",
        "LUCorpus-v0.3": "20000410_nyt-NEW AFGP-2002-602187-Trans enron-thread-159550 IZ-060316-01-Trans-1 SNO-525"
        " sw2025-ms98-a-trans.ascii-1-NEW",
        "Miscellaneous": "Hound-Ch14 SadatAssassination",
        "NTI": "NorthKorea_Introduction Syria_NuclearOverview",
        "PropBank": "AetnaLifeAndCasualty",
    },
}
MIN_F1_PERCENT = 70
MIN_TOKENS_PER_SECOND = 200_000
XML_NAMESPACE = "http://framenet.icsi.berkeley.edu"


class GoldTarget(NamedTuple):
    start: int  # byte offsets; `end` is exclusive
    end: int
    frame: str
    lexical_unit: str


class FrameCandidate(NamedTuple):
    start: int
    end: int
    frame: str
    probability: float
    is_selected: bool


class Sentence(NamedTuple):
    text: str
    targets: list[GoldTarget]


class TaggerOutput(NamedTuple):
    candidates: dict[int, list[FrameCandidate]]  # by sentence index
    training_cpu_seconds: float
    tagging_cpu_seconds: float


class Scores(NamedTuple):
    """In per cent."""

    precision: float
    recall: float
    f1: float


def list_document_files(split: str) -> list[str]:
    return [f"{corpus}__{name}.xml" for corpus, names in HELD_OUT_DOCUMENTS[split].items() for name in names.split()]


def read_sentences(path: Path) -> Iterable[Sentence]:
    """Yields the sentences of the full-text annotation file `path`."""
    for sentence in ET.parse(path).iterfind("{*}sentence"):
        text = sentence.findtext("{*}text", "")
        targets = []
        for annotation in sentence.iterfind("{*}annotationSet[@frameName]"):
            labels = [label.attrib for label in annotation.iterfind("{*}layer[@name='Target']/{*}label[@start]")]
            if labels:
                start, end = min(int(label["start"]) for label in labels), max(int(label["end"]) for label in labels)
                span = len(text[:start].encode()), len(text[: end + 1].encode())
                targets.append(GoldTarget(*span, annotation.attrib["frameName"], annotation.get("luName", "")))
        yield Sentence(text, targets)


def write_training_release(framenet: Path, held_out_sentences: list[Sentence], output_directory: Path) -> None:
    """Copies the release at `framenet` to `output_directory`, without `held_out_sentences` and their counts."""
    ET.register_namespace("", XML_NAMESPACE)
    (output_directory / "fulltext").mkdir()
    for name in "frameIndex.xml", "frRelation.xml":
        (output_directory / name).symlink_to(framenet.resolve() / name)
    held_out_files = list_document_files("dev") + list_document_files("test")
    held_out_texts = {sentence.text.strip() for sentence in held_out_sentences}
    removed_counts = Counter(
        (target.frame, target.lexical_unit) for sentence in held_out_sentences for target in sentence.targets
    )
    for path in (framenet / "fulltext").glob("*.xml"):
        if path.name in held_out_files:
            continue
        document = ET.parse(path)
        for sentence in document.findall("{*}sentence"):
            if sentence.findtext("{*}text", "").strip() in held_out_texts:
                document.getroot().remove(sentence)
                removed_counts.update(
                    (annotation.attrib["frameName"], annotation.get("luName", ""))
                    for annotation in sentence.iterfind("{*}annotationSet[@frameName]")
                )
        document.write(output_directory / "fulltext" / path.name, encoding="utf-8")
    index = ET.parse(framenet / "luIndex.xml")
    for unit in index.iterfind("{*}lu"):
        removed_count = removed_counts[unit.attrib["frameName"], unit.attrib["name"]]
        unit.set("numAnnotInstances", str(max(int(unit.get("numAnnotInstances", 0)) - removed_count, 0)))
    index.write(output_directory / "luIndex.xml", encoding="utf-8")


def run_tagger(driver: Path, framenet: Path, texts: list[str]) -> TaggerOutput:
    """Trains the tagger on the release at `framenet`, and tags `texts`. The driver times the two phases itself."""
    lines = "".join(text.replace("\n", " ") + "\n" for text in texts)
    environment = os.environ | {"XDG_CACHE_HOME": os.devnull}  # disables the cache of trained taggers
    process = subprocess.run(
        [driver, framenet], input=lines, env=environment, capture_output=True, encoding="utf-8", check=True
    )
    candidates = defaultdict(list)
    for sentence_index, start, end, frame, probability, selected in map(str.split, process.stdout.splitlines()):
        candidate = FrameCandidate(int(start), int(end), frame, float(probability), selected == "1")
        candidates[int(sentence_index)].append(candidate)
    _, training_seconds, tagging_seconds = process.stderr.split()
    return TaggerOutput(candidates, float(training_seconds), float(tagging_seconds))


def compute_scores(gold: Counter[Hashable], predicted: Counter[Hashable]) -> Scores:
    overlap = 100 * (gold & predicted).total()
    return Scores(overlap / predicted.total(), overlap / gold.total(), 2 * overlap / (gold.total() + predicted.total()))


def predict_frame(target: GoldTarget, candidates: list[FrameCandidate]) -> str:
    """Returns the most probable frame given the span of `target`, or "" if no candidate starts there."""
    same_start = [candidate for candidate in candidates if candidate.start == target.start]
    probabilities: dict[str, float] = defaultdict(float)
    for candidate in [candidate for candidate in same_start if candidate.end == target.end] or same_start:
        probabilities[candidate.frame] += candidate.probability
    return max(probabilities, key=probabilities.__getitem__, default="")


def print_scores(sentences: list[Sentence], candidates: dict[int, list[FrameCandidate]]) -> float:
    """Prints the scores on the sentences that have a target, and returns the F1 of their frames in per cent."""
    gold = [(i, target) for i, sentence in enumerate(sentences) for target in sentence.targets]
    predicted = [
        (i, candidate)
        for i, sentence in enumerate(sentences)
        if sentence.targets
        for candidate in candidates[i]
        if candidate.is_selected
    ]
    frame_scores = compute_scores(
        Counter((i, target.frame) for i, target in gold), Counter((i, candidate.frame) for i, candidate in predicted)
    )
    span_scores = compute_scores(
        Counter({(i, target.start, target.end) for i, target in gold}),
        Counter({(i, candidate.start, candidate.end) for i, candidate in predicted}),
    )
    accuracy = 100 * sum(predict_frame(target, candidates[i]) == target.frame for i, target in gold) / len(gold)
    score_format = "precision {:.1f}  recall {:.1f}  F1 {:.1f}"
    print(f"{len({i for i, _ in gold})} annotated sentences, {len(gold)} targets")
    print(f"frames of a sentence  {score_format.format(*frame_scores)}")
    print(f"targets               {score_format.format(*span_scores)}  (open-sesame, test: 73.25)")
    print(f"frame of a given target  accuracy {accuracy:.1f}  (open-sesame, test: 86.55)")
    return frame_scores.f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framenet", type=Path)
    parser.add_argument("--split", choices=HELD_OUT_DOCUMENTS, default="dev", help="use only dev for tuning")
    parser.add_argument("--driver", type=Path, default=Path("build/tests/models/english/tagger/frame_tagger_driver"))
    options = parser.parse_args()
    sentences_by_split = {
        split: [
            sentence
            for name in list_document_files(split)
            for sentence in read_sentences(options.framenet / "fulltext" / name)
        ]
        for split in HELD_OUT_DOCUMENTS
    }
    sentences = sentences_by_split[options.split]
    with tempfile.TemporaryDirectory() as directory:
        write_training_release(
            options.framenet, sentences_by_split["dev"] + sentences_by_split["test"], Path(directory)
        )
        output = run_tagger(options.driver, Path(directory), [sentence.text for sentence in sentences])
    f1 = print_scores(sentences, output.candidates)
    tokens_per_second = sum(len(sentence.text.split()) for sentence in sentences) / output.tagging_cpu_seconds
    print(
        f"training {output.training_cpu_seconds:.2f} s, tagging {tokens_per_second:,.0f} tokens per second (CPU time)"
    )
    if f1 < MIN_F1_PERCENT or tokens_per_second < MIN_TOKENS_PER_SECOND:
        sys.exit(f"missed the targets: F1 {MIN_F1_PERCENT}, {MIN_TOKENS_PER_SECOND:,} tokens per second")


if __name__ == "__main__":
    main()
