"""The Python snippets of the manual and of the package's README run."""

import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize("page", ["docs/python.md", "crates/kaf-py/README.md"])
def test_snippets_run_in_order(repository, tmp_path, page):
    snippets = re.findall(r"^```python\n(.*?)^```", (repository / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert snippets
    (tmp_path / "snippets.py").write_text("\n".join(snippets), "utf-8")
    subprocess.run([sys.executable, "-W", "error", "snippets.py"], cwd=tmp_path, check=True)
