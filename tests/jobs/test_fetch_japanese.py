import os
import subprocess

from support.harness import ROOT


def test_chat_corpus_is_fetched_at_pinned_commit(tmp_path):
    def run_git(*arguments):
        command = ["git", "-C", repository, "-c", "user.name=x", "-c", "user.email=x@example.invalid", *arguments]
        return subprocess.check_output(command, text=True).strip()

    repository = tmp_path / "home"
    dialogue = repository / "real_persona_chat/dialogues/00001.json"
    dialogue.parent.mkdir(parents=True)
    run_git("init", "-q")
    for text in "pinned", "later":
        dialogue.write_text(text)
        run_git("add", ".")
        run_git("commit", "-qm", text)
    variables = {"MIRROR": "", "CHAT_URL": str(repository), "CHAT_COMMIT": run_git("rev-parse", "HEAD~")}
    subprocess.run([ROOT / "jobs/fetch-data", tmp_path / "data", "chat"], env=os.environ | variables, check=True)
    assert (tmp_path / "data/chat/00001.json").read_text() == "pinned"
