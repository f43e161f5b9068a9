"""The output of SEMAFOR and open-sesame, aligned with a corpus by its text.

In the sentences of this file, a target is written as word/Frame.
"""

import json
import random
import re
from xml.sax.saxutils import escape

import pytest
from support.harness import SHARED, requires_shared_data, run_discosweep


def parse_words(sentence):
    return [word.partition("/")[::2] for word in sentence.split()]


def get_text(sentence):
    return " ".join(word for word, _ in parse_words(sentence))


def get_frames(sentence):
    return " ".join(frame for _, frame in parse_words(sentence) if frame)


def format_semafor_json(sentences):
    def format_line(words):
        role = {"frameElements": [{"name": "Agent", "spans": [{"start": 0, "end": 1}]}]}
        frames = [
            {"target": {"name": frame, "spans": [{"start": i, "end": i + 1}]}, "annotationSets": [role]}
            for i, (_, frame) in enumerate(words)
            if frame
        ]
        return json.dumps({"frames": frames[::-1], "tokens": [word for word, _ in words]}) + "\n"

    return "".join(format_line(parse_words(sentence)) for sentence in sentences)


def format_semafor_xml(sentences):
    def format_sentence(sentence):
        start, sets = 0, []
        for word, frame in parse_words(sentence):
            label = f'<label start="{start}" end="{start + len(word) - 1}" name="Target"/>'
            annotation_set = f'<annotationSet frameName="{frame}"><layer name="Target">{label}</layer></annotationSet>'
            sets += [annotation_set, annotation_set] if frame else []
            start += len(word) + 1
        return f"<sentence><text>{escape(get_text(sentence))}</text>{''.join(sets[::-1])}</sentence>\n"

    return f"<corpus>\n{''.join(map(format_sentence, sentences))}</corpus>\n"


def format_open_sesame(sentences):
    def format_row(sentence_number, token_index, word, frame):
        form = word if word == "UNK" else word.lower()
        return (
            "\t".join([str(token_index + 1), form, *"____", str(sentence_number), *"______", frame or "_", "O"]) + "\n"
        )

    return "\n".join(
        "".join(
            format_row(sentence_number, i, word, frame if i == target else "") for i, (word, frame) in enumerate(words)
        )
        for sentence_number, words in enumerate(map(parse_words, sentences))
        for target in range(len(words))
        if words[target][1]
    )


for_each_format = pytest.mark.parametrize(
    "format_output", [format_semafor_json, format_semafor_xml, format_open_sesame]
)
SENTENCES = [
    "Zoë and the workers/Employing sold/Commerce_sell the mill/Buildings .",
    "They left/Departing .",
    "Prices/Commerce_scenario rose/Change , and rose/Change again , over the following winter/Calendric_unit .",
    "Nobody in the valley/Natural_features was surprised/Emotion by it .",
]


@pytest.fixture
def annotate(tmp_path):
    def run_corpus_command(arguments, output, status=0):
        """Returns the frames of each argument, or the error message if `status` is not 0."""
        rows = [f"Temporal\ttrain\t{a}\t{b}\n" for a, b in zip(arguments[::2], arguments[1::2], strict=True)]
        (tmp_path / "pairs.tsv").write_text("sense\tsplit\targ1\targ2\n" + "".join(rows))
        (tmp_path / "parses").write_text(output)
        result = run_discosweep("corpus", tmp_path / "pairs.tsv", "--frames", tmp_path / "parses", status=status)
        return (
            result.stderr
            if status
            else [cell for row in result.stdout.splitlines()[1:] for cell in row.split("\t")[-2:]]
        )

    return run_corpus_command


@for_each_format
@pytest.mark.sanitize
def test_alignment_ignores_order_repeats_and_unrelated_sentences(annotate, format_output):
    output = format_output(
        [SENTENCES[3], "Something else/Increment .", SENTENCES[1], SENTENCES[0], SENTENCES[1], SENTENCES[2]]
    )
    assert annotate([*map(get_text, SENTENCES)], output) == [*map(get_frames, SENTENCES)]


@for_each_format
@pytest.mark.sanitize
def test_alignment_finds_partial_multi_sentence_and_discontinuous_arguments(annotate, format_output):
    arguments = {
        "the workers sold": "Employing Commerce_sell",
        "They left. Nobody in the valley was surprised by it.": "Departing Natural_features Emotion",
        "sold the mill. They left": "Commerce_sell Buildings Departing",
        "Prices rose over the following winter": "Commerce_scenario Change Calendric_unit",
    }
    assert annotate([*arguments], format_output(SENTENCES)) == [*arguments.values()]


@for_each_format
def test_alignment_ignores_tokenisation(annotate, format_output):
    output = format_output(
        ["`` I can/Capability not , '' -LRB- she/People said/Statement -RRB-", "It is n't well-made/Building"]
    )
    arguments = ["“I cannot,” (she said)", "it isn’t well - made"]
    assert annotate(arguments, output) == ["Capability People Statement", "Building"]


def test_alignment_finds_short_argument_among_words_with_same_prefix(annotate):
    others = [f"We saw/Perception someone {i}" for i in range(20)]
    assert annotate(
        ["We saw so", "They left"], format_semafor_json([*others, "We saw/Cutting so well", SENTENCES[1]])
    ) == [
        "Cutting",
        "Departing",
    ]


@pytest.mark.sanitize
def test_alignment_handles_open_sesame_unknown_words_and_omitted_sentences(annotate):
    output = format_open_sesame(
        ["UNK UNK sold/Commerce_sell UNK", "Oh dear", "They left/Departing", "UNK left/Quitting"]
    )
    arguments = ["Anselm Quill sold widgets", "Oh dear", "They left", "Quill left"]
    assert annotate(arguments, output) == ["Commerce_sell", "", "Departing", "Quitting"]
    output = format_open_sesame([SENTENCES[1], "And so on and so forth , as it were .", SENTENCES[0]])
    arguments = ["They left. And so on and so forth, as it were.", "the mill"]
    assert annotate(arguments, output) == ["Departing", "Buildings"]


def generate_sentences(count):
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=generator.randint(2, 7))) for _ in range(300)]
    return [
        " ".join(
            f"{word}/F{i}_{j}" if j % 3 == 1 else word
            for j, word in enumerate(generator.choices(words, k=generator.randint(3, 20)))
        )
        for i in range(count)
    ]


@for_each_format
def test_alignment_assigns_exact_frames_to_many_clauses(annotate, format_output):
    sentences = generate_sentences(200)
    clauses = [
        " ".join(sentence.split()[i % 3 :][:7]) for i, sentence in enumerate(sentences) if sentence.count(" ") > 5
    ]
    clauses = clauses[: len(clauses) // 2 * 2]
    assert annotate([*map(get_text, clauses)], format_output(sentences)) == [*map(get_frames, clauses)]


@for_each_format
def test_truncated_output_is_rejected_with_both_counts(annotate, format_output):
    sentences = generate_sentences(200)
    message = annotate([*map(get_text, sentences)], format_output(sentences[:197]), status=2)
    assert re.search(r"is truncated: it has 197 sentences for the corpus's 200 arguments.*pairs.tsv:100", message)


def test_incomplete_output_is_rejected_only_if_many_sentences_are_missing(annotate):
    sentences = generate_sentences(200)
    arguments = [*map(get_text, sentences)]
    assert "is incomplete" in annotate(arguments, format_semafor_json(sentences[:50] + sentences[70:]), status=2)
    assert annotate(arguments, format_semafor_json(sentences[1:])) == ["", *map(get_frames, sentences[1:])]


@for_each_format
def test_output_of_another_corpus_is_rejected(annotate, format_output):
    assert "none of its 4 sentences" in annotate(
        ["The tide came in", "We went home", "...", "?"], format_output(SENTENCES), status=2
    )


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("", "none of its 0 sentences"),
        ("They left\n", ":1: expected 15 tab-separated columns"),
        (format_open_sesame(SENTENCES).replace("Employing", "_"), "predicted-targets.conll"),
        (format_semafor_json(SENTENCES)[:-20], "parses:4"),
        (format_semafor_xml(SENTENCES)[:-20], "malformed or truncated"),
        ('{"Arg1": 1}', ':1: the object has no "tokens"'),
        (format_semafor_json(SENTENCES).replace('"end": 2', '"end": 9'), ":2: a target span is not within"),
        (format_semafor_json(SENTENCES).replace("Departing", "Two words"), ":2: a frame name must be one word"),
    ],
    ids=range(8),
)
@pytest.mark.sanitize
def test_malformed_output_is_rejected_with_its_cause(annotate, output, message):
    assert message in annotate([*map(get_text, SENTENCES)], output, status=2)


@requires_shared_data
def test_public_format_samples_are_parsed(annotate):
    def read_sample(name):
        return (SHARED / "data/english/format-samples" / name).read_text()

    kitchen = ["My kitchen no longer smells.", "Building_subparts Temporal_collocation Sensation"]
    second = " ".join(json.loads(read_sample("semafor.json").splitlines()[1])["tokens"])
    frames = annotate([kitchen[0], second], read_sample("semafor.json"))
    assert (frames[0], len(frames[1].split())) == (kitchen[1], 12)
    assert annotate([kitchen[0], "smells"], read_sample("semafor.xml")) == [kitchen[1], "Sensation"]
    assert annotate(["During this period", "lived in caves"], read_sample("open-sesame.conll")) == [
        "Temporal_collocation",
        "",
    ]
    frames = annotate(["Workers sold widgets", "Oh", "Oh", "They left"], read_sample("invented/predicted-frames.conll"))
    assert frames == ["Employing Commerce_sell", "", "", "Departing"]
