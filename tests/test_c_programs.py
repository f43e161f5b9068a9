import subprocess

import pytest
from support.harness import BUILD, ROOT

TEST_PROGRAMS = sorted(str(source.relative_to(ROOT).with_suffix("")) for source in ROOT.glob("tests/**/test_*.c"))


@pytest.mark.sanitize
@pytest.mark.parametrize("name", TEST_PROGRAMS)
def test_cmocka_program_passes(name, tmp_path):
    result = subprocess.run([BUILD / name], cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "PASSED" in result.stdout + result.stderr
