"""The `mine` command."""

import json
import unicodedata
from collections import Counter

import pytest
from support.harness import requires_shared_data, run_discosweep
from support.japanese import PUBLIC_DATA_DIRECTORY, SAMPLE_DIRECTORY, parse_tsv, unpack_archive


def run_mine(text, *options, language="ja", status=0):
    return run_discosweep("mine", "-", "--language", language, *options, input=text, status=status)


def mine_pairs(text, *options, language="ja"):
    return [
        (row["arg1"], row["arg2"], row["sense"])
        for row in parse_tsv(run_mine(text, *options, language=language).stdout)
    ]


@pytest.mark.parametrize(
    ("sentence", "expected_argument", "sense"),
    [
        ("でも、出かけます。", "出かけます。", "Comparison"),
        ("だから家にいます。", "家にいます。", "Contingency"),
        ("なので、家にいます", "家にいます", "Contingency"),
        ("だけど出かけます！", "出かけます！", "Comparison"),
        ("あとは、風も強いです。", "風も強いです。", "Expansion"),
        ("でもね、、出かけます。", "出かけます。", "Comparison"),
        ("　しかも寒い😀👨‍👩‍👧", "寒い😀👨‍👩‍👧", "Expansion"),
        ("でも､ｹﾞｰﾑとﾊﾟﾝがあります｡", "ゲームとパンがあります。", "Comparison"),
        ("て\u3099も、出かけます。", "出かけます。", "Comparison"),
    ],
)
def test_connective_labels_pair_and_is_removed(sentence, expected_argument, sense):
    assert mine_pairs(f"晴れません。雨です。\n{sentence}\n") == [("雨です。", expected_argument, sense)]


@pytest.mark.parametrize(
    "sentence",
    [
        "あとで行きます。",
        "お茶でも飲みます。",
        "あと3日です。",
        "あと少しです。",
        "だからこそ行く。",
        "しかしながら行く。",
        "例えば？",
        "でも😀",
        "じゃあね。",
        "じゃあまた！",
        "寒いので帰ります。",
    ],
)
def test_non_connective_use_gives_no_pair(sentence):
    assert mine_pairs(f"雨です。\n{sentence}\n") == []


def test_emoji_only_sentence_is_not_an_argument():
    assert mine_pairs("雨です！😀\nでも行く。") == [("雨です！", "行く。", "Comparison")]


def test_pairs_stay_within_dialogues_and_are_deduplicated():
    assert mine_pairs("雨です。\n\nでも行く。\n") == []
    assert len(mine_pairs("雨です。でも行く。\n\n朝。\n雨です。\nでも、行く。\n")) == 1


@pytest.mark.sanitize
def test_clause_mining_normalises_final_punctuation_and_copula():
    pairs = mine_pairs(
        "雨なので、帰ります。でも楽しい。\n読んだけど忘れた。\n行きたいけど。\n寒いのでは？", "--clauses"
    )
    assert [pair[:2] for pair in pairs] == [
        ("雨だ", "帰ります。"),
        ("雨なので、帰ります", "楽しい。"),
        ("読んだ", "忘れた。"),
    ]


def test_every_input_format_gives_same_pair(tmp_path):
    utterances = ["雨です。", "", "でも、行きます。"]
    original = {"dialogue_id": 7.0, "utterances": [{"interlocutor_id": "A", "text": text} for text in utterances]}
    files = {
        "a.jsonl": json.dumps({"id": "7", "utterances": utterances}),
        "b.json": json.dumps([original], indent=2),
        "directory/nested/c.json": json.dumps(original, indent=4, ensure_ascii=False),
        "d.CSV": "dialogue_id,speaker,text\r\n" + "".join(f"7,A,{text}\r\n" for text in utterances),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        [row] = parse_tsv(run_discosweep("mine", tmp_path / name.split("/")[0], "--language", "ja").stdout)
        assert (row["doc"], row["arg1"], row["arg2"], row["cut"]) == ("7", "雨です。", "行きます。", "utterance")


@pytest.mark.sanitize
def test_splits_are_by_dialogue_and_independent_of_order():
    lines = (SAMPLE_DIRECTORY / "chat.jsonl").read_text().splitlines()
    assert run_mine("\n".join(lines)).stdout == (SAMPLE_DIRECTORY / "chat.tsv").read_text()
    splits = {(row["doc"], row["split"]) for row in parse_tsv((SAMPLE_DIRECTORY / "chat.tsv").read_text())}
    assert Counter(split for _, split in splits) == {"train": 14, "dev": 2, "test": 4}
    assert {(row["doc"], row["split"]) for row in parse_tsv(run_mine("\n".join(lines[::-1])).stdout)} == splits
    assert [row["split"] for row in parse_tsv(run_mine("\n".join(lines), "--split", "dev").stdout)] == ["dev"] * 6


@pytest.mark.sanitize
def test_english_text_is_unwrapped_tokenised_and_split():
    text = (
        "Weather\nMr. Smith had said that it would rain for the whole of the long\nweekend. However, it didn't.\n"
        'So far all is well. He said "we walk." As a result, we walked. Butter melted because the sun shone.\n'
    )
    assert mine_pairs(text, language="en") == [
        ("Mr. Smith had said that it would rain for the whole of the long weekend .", "It did n't .", "Comparison"),
        ('He said " we walk . "', "We walked .", "Contingency"),
    ]
    assert mine_pairs(text, "--clauses", language="en")[-1] == ("Butter melted", "The sun shone .", "Contingency")


@pytest.mark.sanitize
def test_connective_table_can_be_printed_and_replaced(tmp_path):
    table_path, text = tmp_path / "own.csv", "雨です。でも行く。それから寝る。\n"
    table_path.write_text(run_discosweep("mine", "--language", "ja", "--list").stdout)
    assert mine_pairs(text, "--connectives", table_path) == mine_pairs(text) == [("雨です。", "行く。", "Comparison")]
    table_path.write_text(unicodedata.normalize("NFD", table_path.read_text()))
    assert len(mine_pairs(text, "--connectives", table_path)) == 1
    table_path.write_text("Sense;Connective\nTemporal;それから\n")
    assert mine_pairs(text, "--connectives", table_path) == [("でも行く。", "寝る。", "Temporal")]
    table_path.write_text("connective,sense\nでも,Comparison\nでも,Expansion\n")
    assert "own.csv:3: " in run_mine(text, "--connectives", table_path, status=2).stderr


def test_overlong_sentence_is_skipped_and_counted():
    result = run_mine("雨です。でも" + "あ" * 100_000 + "。雨です。でも行く。\n")
    assert len(parse_tsv(result.stdout)) == 1
    assert "1 sentences longer than 10000 bytes" in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("雨です。\nでも行く。\n".encode("shift_jis"), "Shift_JIS"),
        (b"\n\n", "no text"),
        (b'{"id": 1, "turns": []}', 'no "utterances" array'),
        (b'{"utterances": [{"text": null}]}', 'utterance 1 has no "text"'),
        (b"It rained. But we went.\n", "--language en"),
        ("* 0 -1D\n雨\t名詞\nEOS\n".encode(), "analyser's output"),
    ],
)
def test_bad_input_is_rejected_with_its_cause(tmp_path, content, message):
    (tmp_path / "in").write_bytes(content)
    result = run_discosweep("mine", tmp_path / "in", "--language", "ja", status=2)
    assert message in result.stderr
    assert not result.stdout


@requires_shared_data
def test_chat_corpus_gives_expected_counts(tmp_path):
    result = run_discosweep("mine", unpack_archive("chat.jsonl.xz", tmp_path), "--language", "ja")
    assert "620458 sentences in 13577 dialogues" in result.stderr
    counts = Counter(row["sense"] for row in parse_tsv(result.stdout))
    assert counts == {"Contingency": 1924, "Comparison": 7285, "Expansion": 4067}
    assert (
        "in 1 dialogues"
        in run_mine((PUBLIC_DATA_DIRECTORY / "format-samples/realpersonachat-01116.json").read_text()).stderr
    )
