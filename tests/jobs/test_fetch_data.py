"""`make data`, with synthetic files in a directory, on a loopback server and in a local repository."""

import hashlib
import os
import shutil
import subprocess
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.harness import ROOT, SHARED, requires_shared_data
from support.tiny_framenet import write_framenet

GDTB = {"disrpt/GUM_a.rels": "1", "pdtb/gold/00/GUM_a": "2", "pdtb/raw/00/GUM_a": "3", "splits.md": "4"}
VECTORS = "1 2\ntide 0.5 1\n"
ITEM_NAMES = ["framenet_v17", "gdtb", "google-news-44k.w2v"]


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


@pytest.fixture
def mirror(tmp_path):
    directory = tmp_path / "a mirror"
    directory.mkdir()
    write_files(tmp_path / "gdtb", GDTB)
    subprocess.run(["tar", "-cJf", directory / "gdtb.tar.xz", "-C", tmp_path, "gdtb"], check=True)
    write_files(write_framenet(tmp_path / "framenet_v17"), {"lu/lu1.xml": "<lexUnit/>"})
    shutil.make_archive(directory / "framenet_v17", "zip", tmp_path, "framenet_v17")
    with zipfile.ZipFile(directory / "word2vec_sample.zip", "w") as archive:
        archive.writestr("word2vec_sample/README", "invented")
        archive.writestr("word2vec_sample/pruned.word2vec.txt", VECTORS)
    contents = {
        "gdtb": "".join(GDTB.values()).encode(),
        "framenet": (directory / "framenet_v17.zip").read_bytes(),
        "vectors": (directory / "word2vec_sample.zip").read_bytes(),
    }
    digests = [f"{hashlib.sha256(content).hexdigest()} {item}: invented\n" for item, content in contents.items()]
    (tmp_path / "digests").write_text("".join(digests))
    return directory


@pytest.fixture
def server(mirror):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)) as http_server:
        threading.Thread(target=http_server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{http_server.server_port}"
        http_server.shutdown()


@pytest.fixture
def fetch_data(tmp_path):
    def run(status=0, items=("gdtb", "framenet", "vectors"), **variables):
        # Every public URL is replaced, so that no bug in the script can reach one.
        upstream_urls = {
            f"{item}_URL": f"file://{tmp_path}/absent"
            for item in ("GDTB", "FRAMENET", "VECTORS", "ALL_VECTORS", "DISRPT")
        }
        environment = {"PATH": os.environ["PATH"], "DIGESTS": tmp_path / "digests", **upstream_urls, **variables}
        command = [ROOT / "jobs/fetch-data", tmp_path / "data", *items]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
        assert result.returncode == status, result.stderr
        return result

    return run


def list_items(tmp_path):
    return sorted(path.name for path in (tmp_path / "data").iterdir())


def assert_items_are_complete(tmp_path):
    assert list_items(tmp_path) == ITEM_NAMES
    assert {name: (tmp_path / "data/gdtb" / name).read_text() for name in GDTB} == GDTB
    assert (tmp_path / "data/google-news-44k.w2v").read_text() == VECTORS
    assert (tmp_path / "data/framenet_v17/luIndex.xml").exists()
    assert not (tmp_path / "data/framenet_v17/lu").exists()


def test_directory_mirror_is_used_only_by_first_run(fetch_data, mirror, tmp_path):
    assert "NON-COMMERCIAL" in fetch_data(MIRROR=mirror).stdout
    assert_items_are_complete(tmp_path)
    second_output = fetch_data().stdout
    assert "CC BY 3.0" in second_output
    assert "fetching" not in second_output


def test_http_mirror_is_used(fetch_data, server, tmp_path):
    fetch_data(MIRROR=server + "/")
    assert_items_are_complete(tmp_path)


def test_upstream_repository_and_archives_are_fetched(fetch_data, server, tmp_path):
    files = {name if name == "splits.md" else f"rst/gdtb/{name}": text for name, text in GDTB.items()}
    gum = write_files(tmp_path / "gum", {**files, "LICENSE.txt": "terms", "rst/gdtb/disrpt/GENTLE_a.rels": "5"})
    for command in ["init"], ["add", "."], ["commit", "-m", "All"], ["tag", "V11.1.0"]:
        git = ["git", "-C", gum, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        subprocess.run([*git, *command], check=True, capture_output=True)
    fetch_data(
        GDTB_URL=f"file://{gum}", FRAMENET_URL=f"{server}/framenet_v17.zip", VECTORS_URL=f"{server}/word2vec_sample.zip"
    )
    assert_items_are_complete(tmp_path)
    assert (tmp_path / "data/gdtb/LICENSE.txt").read_text() == "terms"
    assert not (tmp_path / "data/gdtb/disrpt/GENTLE_a.rels").exists()


def test_truncated_download_is_discarded_and_retried(fetch_data, mirror, tmp_path):
    archive_bytes = (mirror / "framenet_v17.zip").read_bytes()
    (mirror / "framenet_v17.zip").write_bytes(archive_bytes[:-50])
    assert "framenet_v17.zip from" in fetch_data(status=2, MIRROR=mirror).stderr
    assert list_items(tmp_path) == ["gdtb"]
    (mirror / "framenet_v17.zip").write_bytes(archive_bytes)
    fetch_data(MIRROR=mirror)
    assert_items_are_complete(tmp_path)


def test_different_version_is_rejected(fetch_data, mirror, tmp_path):
    write_files(mirror / "gdtb", {**GDTB, "splits.md": "changed"})
    assert "not the version" in fetch_data(status=2, MIRROR=mirror).stderr
    assert list_items(tmp_path) == []


def test_unavailable_item_is_reported(fetch_data, server, mirror, tmp_path):
    assert "specify a copy with MIRROR=" in fetch_data(status=2).stderr
    assert "no such directory" in fetch_data(status=2, MIRROR=tmp_path / "absent").stderr
    (mirror / "word2vec_sample.zip").unlink()
    assert "contains none of: word2vec_sample.zip" in fetch_data(status=2, MIRROR=server).stderr


@requires_shared_data
def test_listed_checksums_match_public_data(fetch_data, tmp_path):
    fetch_data(MIRROR=SHARED / "data/english", DIGESTS=ROOT / "jobs/data.sha256")
    assert list_items(tmp_path) == ITEM_NAMES


def test_only_the_four_disrpt_corpora_are_fetched(fetch_data, tmp_path):
    kept = ["ita.pdtb.luna/README.md", "ita.pdtb.luna/train.rels", "spa.rst.sctb/test.rels"]
    names = [*kept, "ita.pdtb.luna/train.conllu", "eng.rst.gum/train.rels"]
    upstream = write_files(tmp_path / "upstream", {f"data/{name}": name for name in names})
    git = ["git", "-C", upstream, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in ["init"], ["config", "uploadpack.allowFilter", "true"], ["add", "."], ["commit", "-m", "All"]:
        subprocess.run([*git, *command], check=True, capture_output=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert "Tonelli" in fetch_data(items=["disrpt"], DISRPT_URL=f"file://{upstream}", DISRPT_COMMIT=commit).stdout
    directory = tmp_path / "data/disrpt"
    assert sorted(str(path.relative_to(directory)) for path in directory.glob("*/*")) == kept


def test_mirror_may_omit_disrpt(fetch_data, mirror, tmp_path):
    assert "is SKIPPED" in fetch_data(items=["disrpt", "gdtb"], MIRROR=mirror).stdout
    assert list_items(tmp_path) == ["gdtb"]


@requires_shared_data
def test_listed_checksum_matches_disrpt_sample(fetch_data, tmp_path):
    fetch_data(items=["disrpt"], MIRROR=SHARED / "data/disrpt", DIGESTS=ROOT / "jobs/data.sha256")
    assert len(list((tmp_path / "data/disrpt").glob("*/*.rels"))) == 10
