"""Running the shell commands of docs/backup.md as they are printed."""

import os
import re
import subprocess
from pathlib import Path

from tests.support.processes import require_program
from tests.support.waiting import PATIENCE

DOCS = Path(__file__).parents[2] / "docs" / "backup.md"


def run_recipe(heading, folder, **variables):
    require_program("redis-cli")
    section = DOCS.read_text().partition(f"# {heading}\n")[2]
    script = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    env = os.environ | variables
    options = {"capture_output": True, "text": True, "timeout": PATIENCE}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
