"""The two files that the guide for contributors shows are all that a new operation takes."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.sql_in_source import PACKAGE, ROOT

_PROGRAM = """
import os
from backstory.cli.main import main
from backstory.local.home import Home
from backstory.local.server import running
from backstory.settings import load_settings

home = Home.named_by_environment()
with running(load_settings(), home, port=0, load_model=False) as url:
    os.environ |= {"BACKSTORY_URL": url, "BACKSTORY_KEY": home.read("default.key")}
    main(["greet", "Ada", "--json"], standalone_mode=False)
"""


@pytest.fixture
def package_with_the_examples(tmp_path):
    guide = (ROOT / "docs/contributing.md").read_text()
    examples = re.findall(r"Write\s`(\S+\.py)`:\n\n```python\n(.*?)```", guide, re.DOTALL)
    assert [path for path, _ in examples] == ["operations/greeting.py", "cli/commands/greet.py"]
    copy = shutil.copytree(PACKAGE, tmp_path / "copy/backstory")
    for path, source in examples:
        (copy / path).write_text(source)
    return copy.parent


def test_the_guides_command_reaches_the_guides_operation(package_with_the_examples, new_database, tmp_path):
    settings = {"BACKSTORY_HOME": str(tmp_path / "home"), "BACKSTORY_DATABASE_URL": new_database()}
    environment = os.environ | settings | {"PYTHONPATH": str(package_with_the_examples)}

    done = subprocess.run([sys.executable, "-c", _PROGRAM], env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"text": "Hello, Ada. You can read 0 items."}
