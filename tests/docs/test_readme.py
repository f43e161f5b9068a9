import re

from support.harness import ROOT, run_discosweep

README = (ROOT / "README.md").read_text()


def mask_scores(text):
    """Replaces the scores in `text`, which differ between types of processor."""
    return re.sub(r"\d+\.\d", "SCORE", text)


def test_example_output_is_that_of_demo(tmp_path):
    command, expected = re.search(r"```console\n\$ (.*?)\n(.*?)```", README, re.DOTALL).groups()
    (tmp_path / "build/demo").mkdir(parents=True)
    run_discosweep("run", ROOT / "jobs/demo/demo.yaml", "--out", "build/demo/demo.h5", "--workers", 1, cwd=tmp_path)
    actual = run_discosweep(*command.split()[1:], cwd=tmp_path).stdout
    # The text after the first verdict depends on small differences, and so on the processor.
    assert mask_scores(actual).startswith(mask_scores(expected).partition(";")[0])


def test_every_page_is_linked():
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in README] == []
