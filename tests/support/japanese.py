"""The synthetic Japanese sample, and the public Japanese data."""

import csv
import io
import lzma
import tarfile

from support.harness import ROOT, SHARED

SAMPLE_DIRECTORY = ROOT / "tests/models/japanese/sample"
PUBLIC_DATA_DIRECTORY = SHARED / "data/japanese"


def parse_tsv(text):
    """Returns the rows of `text` as dicts keyed by its header."""
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def unpack_archive(name, directory):
    """Decompresses the .xz or .tar.xz file `name` of the public data into `directory`, and returns the new path."""
    path = directory / name.removesuffix(".xz").removesuffix(".tar")
    if name.endswith(".tar.xz"):
        with tarfile.open(PUBLIC_DATA_DIRECTORY / name) as archive:
            archive.extractall(directory, filter="data")
    else:
        path.write_bytes(lzma.decompress((PUBLIC_DATA_DIRECTORY / name).read_bytes()))
    return path
