import os
import pty
import subprocess
from contextlib import suppress

from support.harness import PROGRAM, run_discosweep
from support.named_corpora import run_corpora, write_parts


def run_on_terminal(*arguments):
    """Returns the standard output of the program, which is connected to a pseudo-terminal."""
    reader, writer = pty.openpty()
    output = b""
    with subprocess.Popen([PROGRAM, *arguments], stdout=writer), suppress(OSError):  # EIO marks the end of the output
        os.close(writer)
        while chunk := os.read(reader, 65536):
            output += chunk
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


def test_long_report_repeats_summary_on_terminal(tmp_path):
    results = tmp_path / "results.h5"
    run_corpora(
        results, write_parts(tmp_path), relation="all", model=["bow", "word"], arguments=["both", "arg1", "arg2"]
    )
    report = run_discosweep("report", results).stdout
    summary = run_discosweep("report", results, "--table", "answer").stdout
    assert report.count("\n") > 200 and report.count(summary) == 1
    assert run_on_terminal("report", results) == f"{report}\n{summary}"
    assert run_on_terminal("report", results, "--table", "answer") == summary
    assert run_on_terminal("report", results, "--format", "markdown").count("Summary") == 1
