"""`make japanese-vectors`, with a mock of fasttext that returns its input."""

import subprocess

from support.harness import BUILD, ROOT


def test_vectors_are_not_trained_on_any_dialogue_that_a_fold_can_test(tmp_path):
    (tmp_path / "chat.jsonl").write_text(
        '{"id": 1, "utterances": ["晴れです。", "だから、走る。"]}\n'
        '{"id": 2, "utterances": ["朝です。", "また、眠い。"]}\n'
        '{"id": 3, "utterances": ["雨です。", "でも、行く。"]}\n'
        '{"id": 4, "utterances": ["猫です。"]}\n'
    )
    (tmp_path / "mined.csv").write_text(
        "arg1,arg2,sense,split,doc\n晴れです。,走る。,Contingency,train,1\n朝です。,眠い。,Expansion,dev,2\n"
    )
    (tmp_path / "labelled.csv").write_text("arg1,arg2,sense\n雨です。,行く。,Comparison\n")
    fasttext = tmp_path / "fasttext"
    fasttext.write_text('#!/bin/sh\ncp "$3" "$5.vec" && touch "$5.bin"\n')  # skipgram -input FILE -output STEM
    fasttext.chmod(0o755)
    variables = {
        "PROGRAM": BUILD / "discosweep",
        "FASTTEXT": fasttext,
        "JAPANESE_TEXT": "chat.jsonl",
        "JAPANESE_PAIRS": "mined.csv labelled.csv",
        "JAPANESE_VECTORS": "ja.vec",
    }
    assignments = [f"{name}={value}" for name, value in variables.items()]
    subprocess.run(
        ["make", "-f", ROOT / "jobs/japanese.mk", "japanese-vectors", *assignments], cwd=tmp_path, check=True
    )
    assert (tmp_path / "ja.vec").read_text() == "猫 です 。\n"
