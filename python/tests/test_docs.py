import doctest
import re
import subprocess
import sys

import pytest

import segue


@pytest.mark.parametrize("page", ["docs/python.md", "python/README.md"])
def test_the_manual_runs(root, tmp_path, page):
    """Its Python blocks are one program. A comment after a print is a line that it prints."""
    code = "\n".join(re.findall(r"```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL))
    (tmp_path / "manual.py").write_text(code, "utf-8")
    (tmp_path / "examples").symlink_to(root / "examples")
    output = subprocess.check_output([sys.executable, "manual.py"], cwd=tmp_path, text=True).splitlines()
    expected = re.findall(r"print\(.*\)  # (.*)", code)
    assert expected
    assert [line for line in expected if line not in output] == []


def test_docstrings():
    failed, attempted = doctest.testmod(segue)
    assert attempted and not failed
