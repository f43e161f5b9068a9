"""Tree files, the dependency parser and unlabelled text, through `discosweep parse`."""

import random

import pytest
from support.harness import requires_shared_data, run_discosweep
from support.japanese import PUBLIC_DATA_DIRECTORY, SAMPLE_DIRECTORY, unpack_archive


def parse_lattice(lattice):
    """Returns each tree as a list of (words joined by +, head index)."""
    trees = [[]]
    for line in lattice.split("\n")[:-1]:
        if "\t" in line:
            trees[-1][-1][0].append(line.split("\t")[0])
        elif line == "EOS":
            trees.append([])
        else:
            trees[-1].append(([], int(line.split()[2][:-1])))
    return [[("+".join(words), head) for words, head in tree] for tree in trees[:-1]]


def run_tree_repair(text, status=0):
    return run_discosweep("parse", "--trees", "-", input=text, status=status)


def read_trees(text):
    return parse_lattice(run_tree_repair(text).stdout)


def format_lattice(heads):
    return "".join(f"* {i} {head}D 0/0 1.5\n語\t名詞\n" for i, head in enumerate(heads)) + "EOS\n"


def format_knp_word(word):
    return f'{word} よみ {word} 名詞 6 普通名詞 1 * 0 * 0 "a b" <tag>\n'


def format_conllu(*words):
    lines = (
        f"{i}\t{form}\t_\t_\t_\t_\t{head}\t{relation}\t_\tNP_B|BunsetuBILabel={label}\n"
        for i, (form, head, relation, label) in enumerate(words, 1)
    )
    return "# text = x\n" + "".join(lines) + "\n"


def is_well_formed(tree):
    heads = [head for _, head in tree]
    is_head_final = heads[-1] == -1 and all(i < head < len(heads) for i, head in enumerate(heads[:-1]))
    return is_head_final and all(heads[j] <= head for i, head in enumerate(heads) for j in range(i + 1, head))


@pytest.mark.sanitize
def test_knp_cabocha_and_conllu_give_same_tree():
    umbrella, particle, verb = map(format_knp_word, ["傘", "を", "買う"])
    knp = f"# S-ID:1\n* 1D <a>\n+ 5D\n{umbrella}{particle}* -1D\n+ -1D\n{verb}EOS\n"
    cabocha = "#! DOC\t0\n* 0 1DX 0/9\n傘\t名詞\tO\nを\t助詞\tO\n* 1 -1Z\n買う\t動詞\nEOS\n\n"
    ginza = format_conllu(("傘", 3, "obj", "B"), ("を", 1, "case", "I"), ("買う", 0, "root", "B"))
    for text in knp, cabocha, ginza, ginza.rstrip(), knp.replace("\n", "\r\n"):
        assert read_trees(text) == [[("傘+を", 1), ("買う", -1)]]


def test_knp_word_may_contain_escaped_spaces():
    knp = "* -1D\n" + "".join(map(format_knp_word, ["T\\ T", "\\ \\ ", "\\", "1\\ 2\\ 3"])) + "EOS\n"
    assert read_trees(knp) == [[("T T+\u3000+\\+1 2 3", -1)]]


def test_reader_accepts_words_that_resemble_markup():
    words = ["*", "+", "#", "EOS", "　", "@"]
    knp = "* -1D\n" + "".join(map(format_knp_word, words)) + "EOS\n"
    cabocha = "* 0 -1D\n" + "".join(f"{word}\t記号\n" for word in words) + "EOS\n"
    assert read_trees(knp + cabocha) == [[("+".join(words), -1)]] * 2


@pytest.mark.parametrize(
    ("input_heads", "expected_heads"),
    [
        pytest.param([2, 3, 3, -1], [3, 3, 3, -1], id="crossing"),
        pytest.param([1, 0, 3, -1], [1, 2, 3, -1], id="backward"),
        pytest.param([0, 9, -1], [1, 2, -1], id="loop_and_out_of_range"),
        pytest.param([-1, 2, -1], [2, 2, -1], id="two_roots"),
        pytest.param([1, 0], [1, -1], id="no_root"),
    ],
)
def test_ill_formed_trees_are_repaired_and_counted(input_heads, expected_heads):
    result = run_tree_repair(format_lattice(input_heads) + format_lattice(expected_heads))
    assert [[head for _, head in tree] for tree in parse_lattice(result.stdout)] == [expected_heads] * 2
    assert "2 trees, 1 of them repaired" in result.stderr


def test_repair_gives_well_formed_tree_for_random_heads():
    rng = random.Random(1)
    trees = read_trees("".join(format_lattice(rng.choices(range(-2, 10), k=1 + i % 9)) for i in range(500)))
    assert len(trees) == 500
    assert all(map(is_well_formed, trees))


def test_conllu_conjuncts_become_chain():
    text = format_conllu(
        ("犬", 4, "obj", "B"), ("猫", 1, "conj", "B"), ("鳥", 1, "conj", "B"), ("飼う", 0, "root", "B")
    )
    assert read_trees(text) == [[("犬", 1), ("猫", 2), ("鳥", 3), ("飼う", -1)]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("* 1D\n* -1D\n", ":2: the preceding bunsetsu has no word", id="empty_bunsetsu"),
        pytest.param("* -1D\n" + format_knp_word("(^ ^)") + "EOS\n", ":2: invalid word line", id="space_in_word"),
        pytest.param("* 0 -1D\n雨\t名詞\n", "ends inside a sentence", id="truncated"),
        pytest.param("雨\t名詞\nEOS\n", ":1: unrecognised tree format", id="mecab_output"),
        pytest.param("1\t雨\t_\t_\t_\t_\t0\troot\t_\t_\n", "no BunsetuBILabel", id="no_bunsetsu_label"),
        pytest.param("2\t雨\t_\t_\t_\t_\t0\troot\t_\t_\n", '"2", expected 1', id="wrong_id"),
        pytest.param("1\t雨\t_\t_\t_\t_\t_\t_\t_\t_\n", 'HEAD column is "_"', id="no_head"),
        pytest.param("* 0 -1D\n" + "雨\t名詞\n" * 4000, "limit of 10000 bytes", id="too_long"),
        pytest.param("", "no dependency trees", id="empty_file"),
    ],
)
def test_invalid_tree_file_is_rejected(text, message):
    assert message in run_tree_repair(text, status=2).stderr


@pytest.mark.sanitize
def test_parser_converts_raw_text_to_trees():
    text = "会社に傘を忘れた。\n\n😀 ｶﾚｰでっす！\n" + "猫と" * 1600 + "犬。\n"
    result = run_discosweep("parse", "-", "--treebank", SAMPLE_DIRECTORY / "trees.cabocha", input=text)
    simple_tree, informal_tree, long_tree = parse_lattice(result.stdout)
    assert simple_tree == [("会社+に", 2), ("傘+を", 2), ("忘れた+。", -1)]
    assert "".join(words for words, _ in informal_tree).replace("+", "") == "😀カレーでっす！"
    assert len(long_tree) > 1000
    assert is_well_formed(long_tree)


def test_held_out_dialogues_are_excluded_by_id_or_text(tmp_path):
    pairs_path = tmp_path / "pairs.csv"
    pairs_path.write_text(
        "arg1,arg2,sense,split,doc\n"
        "雨です。,行く。,Comparison,test,x\n"
        "朝。,眠い。,Expansion,dev,2\n"
        "晴れ。,走る。,Expansion,train,3\n"
    )
    text = """{"id": 1, "utterances": ["雨です。", "でも、行く。"]}
    {"id": 2, "utterances": ["猫です。"]}
    {"id": 3, "utterances": ["雨です。傘を買う。"]}"""
    assert run_discosweep("parse", "-", "--without", pairs_path, input=text).stdout == "雨 です 。\n傘 を 買う 。\n"


def test_table_without_splits_is_entirely_held_out(tmp_path):
    pairs_path = tmp_path / "labelled.csv"
    pairs_path.write_text("arg1,arg2,sense\n雨です。,行く。,Comparison\n")
    text = "雨です。\nでも、行く。\n\n猫です。\n"
    assert run_discosweep("parse", "-", "--without", pairs_path, input=text).stdout == "猫 です 。\n"


def test_missing_dictionary_is_rejected(tmp_path):
    result = run_discosweep("parse", "-", "--dictionary", tmp_path, input="雨", status=2)
    assert f"{tmp_path}: cannot load a MeCab dictionary" in result.stderr


@requires_shared_data
def test_parser_meets_accuracy_targets_on_public_treebank(tmp_path):
    treebank = unpack_archive("wikipedia-trees.tar.xz", tmp_path)
    result = run_discosweep("parse", "--treebank", treebank, "--evaluate", "test")
    scores = {name: float(value) for name, value in (line.split("\t") for line in result.stdout.splitlines())}
    assert "14684 trees, 96 of them repaired" in result.stderr
    assert (scores["trees"], scores["repaired"], scores["arcs"]) == (775, 1, 4010 - 775)
    assert scores["head accuracy, gold bunsetsu"] >= 88
    assert scores["chunking F1, raw text"] >= 95


@requires_shared_data
def test_reader_accepts_public_tree_files(tmp_path):
    def count_trees_and_bunsetsu(path):
        trees = parse_lattice(run_discosweep("parse", "--trees", path).stdout)
        return len(trees), sum(map(len, trees))

    samples = PUBLIC_DATA_DIRECTORY / "format-samples"
    assert count_trees_and_bunsetsu(unpack_archive("ud-gsd.tar.xz", tmp_path)) == (507 + 543, 4185 + 4566)
    assert count_trees_and_bunsetsu(samples / "gsd-gold.cabocha") == (2, 12)
    assert count_trees_and_bunsetsu(samples / "invented-cabocha-f1.txt") == (2, 8)
    assert count_trees_and_bunsetsu(samples / "invented-ginza.conllu") == (2, 8)
