"""The FrameNet readers, and the frame tagger that is trained on a release."""

import re
import subprocess
import sys
import tarfile
from collections import Counter

import pytest
from support.harness import BUILD, ROOT, SHARED, requires_shared_data, run_discosweep
from support.tiny_framenet import SENTENCES, write_framenet

FRAMENET_DRIVER = BUILD / "tests/models/english/framenet/framenet_driver"
TAGGER_DRIVER = BUILD / "tests/models/english/tagger/frame_tagger_driver"


@pytest.fixture(scope="module")
def framenet(tmp_path_factory):
    return write_framenet(tmp_path_factory.mktemp("framenet"))


def run_driver(driver, directory, texts=()):
    command = [driver, directory]
    return subprocess.run(command, input="\n".join(texts), capture_output=True, encoding="utf-8", check=True)


def find_candidates(framenet, texts):
    """Returns, for each text, the (words, frame, probability, is_selected) of each candidate."""
    candidates = [[] for _ in texts]
    for row in run_driver(TAGGER_DRIVER, framenet, texts=texts).stdout.splitlines():
        line_index, start, end, frame, probability, is_selected = row.split()
        words = texts[int(line_index)].encode()[int(start) : int(end)].decode()
        candidates[int(line_index)].append((words, frame, probability, is_selected == "1"))
    return candidates


def tag_texts(framenet, *texts):
    return [
        [(words, frame) for words, frame, _, is_selected in text if is_selected]
        for text in find_candidates(framenet, texts)
    ]


def test_framenet_triples_are_sorted_with_graph_relations_first(framenet):
    assert run_driver(FRAMENET_DRIVER, framenet).stdout.splitlines() == [
        "11 4",
        "Event Inheritance Motion",
        "Event Inheritance Taking",
        "Taking Inheritance Undressing",
        "Sleep Precedes Waking_up",
        "Leadership See_also Businesses",
    ]


def test_cached_tagger_equals_trained_tagger_until_release_changes(tmp_path, monkeypatch):
    def compute_tagger_hash():
        return run_driver(TAGGER_DRIVER, release).stderr.split()[0]

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "release").mkdir()
    release = write_framenet(tmp_path / "release")
    trained_hash = compute_tagger_hash()
    (entry,) = tmp_path.glob("cache/discosweep/*")
    inode = entry.stat().st_ino
    assert compute_tagger_hash() == trained_hash
    assert entry.stat().st_ino == inode
    for path in release.glob("fulltext/*.xml"):
        path.write_text(path.read_text().replace("Motion", "Leadership"))
    assert compute_tagger_hash() != trained_hash


def test_tagger_selects_frame_from_context(framenet):
    assert tag_texts(framenet, "Émile ran to the sea .", "Émile ran the company .") == [
        [("ran", "Motion")],
        [("ran", "Leadership"), ("company", "Businesses")],
    ]


@pytest.mark.sanitize
def test_tagger_prefers_multiword_unit_and_allows_gap(framenet):
    assert tag_texts(framenet, "We took off a coat .", "We took it off .", "We took a coat .") == [
        [("took off", "Undressing")],
        [("took it off", "Undressing")],
        [("took", "Taking")],
    ]


def test_lexicon_matches_every_inflected_form_and_no_other_word(framenet):
    forms = {
        "Sleep": ["sleeps", "SLEEPING", "slept", "naps"],
        "Motion": ["moved", "moving", "travelled", "traveled", "running"],
        "People": ["children", "Women"],
        "Businesses": ["companies", "assembly lines"],
        "Leadership": ["bosses"],
        "Waking_up": ["woken up", "wakes the baby up"],
        "Color": ["colours", "blue-green", "blue - green"],
        "Compliance": ["abides"],
    }
    cases = [(form, frame) for frame, frame_forms in forms.items() for form in frame_forms]
    for case, candidates in zip(cases, find_candidates(framenet, [form for form, _ in cases]), strict=True):
        assert case in [candidate[:2] for candidate in candidates]
    assert find_candidates(framenet, ["runing", "napping", "assembly", "woke , up", "assembly of lines"]) == [[]] * 5


def test_tags_are_independent_of_other_texts(framenet):
    texts = ["She ran", "the shop took", "off to the hill .", "They woke up and ran a company ."]
    expected = find_candidates(framenet, texts)
    assert find_candidates(framenet, texts[::-1]) == expected[::-1]
    assert find_candidates(framenet, texts[1:2]) == expected[1:2]


def test_tagger_hash_depends_on_annotations_but_not_on_path(framenet, tmp_path):
    def compute_hash(directory):
        return run_driver(TAGGER_DRIVER, directory).stderr.split()[0]

    assert compute_hash(write_framenet(tmp_path / "same")) == compute_hash(framenet)
    assert compute_hash(write_framenet(tmp_path / "less", SENTENCES[1:])) != compute_hash(framenet)


def test_tagger_trains_without_example_counts(tmp_path):
    index = write_framenet(tmp_path) / "luIndex.xml"
    index.write_text(re.sub(r' numAnnotInstances="\d+"', "", index.read_text()))
    assert tag_texts(tmp_path, "They ran a shop .") == [[("ran", "Leadership"), ("shop", "Businesses")]]


def write_pair_table(path, row, columns=""):
    path.write_text(f"sense\tsplit\targ1\targ2{columns}\nTemporal\ttrain\t{row}\n")
    return path


@pytest.mark.sanitize
def test_corpus_command_tags_only_corpus_without_frames(framenet, tmp_path):
    def read_frames(pairs):
        return run_discosweep("corpus", pairs, "--framenet", framenet).stdout.splitlines()[1].split("\t")[-2:]

    assert read_frames(write_pair_table(tmp_path / "bare.tsv", "The boss slept.\tSo what?")) == ["Leadership Sleep", ""]
    assert read_frames(write_pair_table(tmp_path / "own.tsv", "She slept.\tSo?\tEvent\t", "\tframes1\tframes2")) == [
        "Event",
        "",
    ]


def test_corpus_command_rejects_argument_with_too_many_frames(framenet, tmp_path):
    pairs = write_pair_table(tmp_path / "long.tsv", "She slept . " * 2001 + "\tSo .")
    assert ":2: argument 1 has 2001 frames" in run_discosweep("corpus", pairs, "--framenet", framenet, status=2).stderr


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("luIndex.xml", None, "contains no luIndex.xml"),
        ("fulltext/Invented__one.xml", None, "no annotated sentence"),
        ("fulltext/Invented__one.xml", lambda text: text[:-300], "malformed or truncated"),
        ("fulltext/Invented__one.xml", lambda text: text.replace('start="0"', 'start="x"'), "one.xml:3: start="),
        ("frRelation.xml", lambda text: text.replace("Motion", "Moving"), 'frame "Moving" is not in'),
        ("frameIndex.xml", lambda _: "<a>" * 200, "nesting depth exceeds the limit"),
        ("frameIndex.xml", lambda _: '<a b="' + "c" * 3_000_000, "tag exceeds the limit"),
    ],
)
@pytest.mark.sanitize
def test_corpus_command_rejects_damaged_release(tmp_path, name, edit, message):
    path = write_framenet(tmp_path / "release") / name
    if edit:
        path.write_text(edit(path.read_text()))
    else:
        path.unlink()
    pairs = write_pair_table(tmp_path / "pairs.tsv", "She slept.\tSo?")
    assert message in run_discosweep("corpus", pairs, "--framenet", tmp_path / "release", status=2).stderr


@requires_shared_data
def test_tagger_reaches_expected_f1_on_framenet_17(tmp_path):
    with tarfile.open(SHARED / "data/english/framenet_v17.tar.xz") as archive:
        archive.extractall(tmp_path, filter=lambda member, _: None if "miscXML" in member.name else member)
    counts, *triples = run_driver(FRAMENET_DRIVER, tmp_path / "framenet_v17").stdout.splitlines()
    assert counts == "1221 1763"
    assert Counter(triple.split()[1] for triple in triples).most_common(2) == [("Inheritance", 781), ("Using", 556)]
    command = [sys.executable, ROOT / "analysis/bench/tagger.py", tmp_path / "framenet_v17", "--split", "dev"]
    report = subprocess.run([*command, "--driver", TAGGER_DRIVER], capture_output=True, text=True)
    size_line, frames_line, *_ = report.stdout.splitlines()  # its exit status also depends on speed, so it is ignored
    assert size_line == "328 annotated sentences, 2309 targets"
    assert float(frames_line.split()[-1]) > 73
