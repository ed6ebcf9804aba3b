"""What `make generate` does on a machine that lacks one of its tools."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "env", "plugin_says"),
    [
        ([], {}, None),
        ([], {}, "protoc-gen-go v1.36.12"),
        (["--check"], {"CARDTABLE_TESTS_NO_SKIP": "1"}, None),
    ],
    ids=["no plugin", "another release", "checking in CI"],
)
def test_without_the_go_plugins_nothing_is_written(tmp_path, arguments, env, plugin_says):
    clone, tools = tmp_path / "clone", tmp_path / "bin"
    for name in ("proto", "service/proto", "scripts"):
        shutil.copytree(ROOT / name, clone / name)
    tools.mkdir()
    programs = {
        "npm": "",
        "protoc-gen-go-grpc": "protoc-gen-go-grpc 1.0",
        "protoc-gen-go": plugin_says,
    }
    for name, says in programs.items():
        if says is not None:
            (tools / name).write_text(f"#!/bin/sh\necho {says}\n")
            (tools / name).chmod(0o755)
    before = set(clone.rglob("*"))

    command = [sys.executable, clone / "scripts/generate.py", *arguments]
    done = subprocess.run(command, env={"PATH": tools, **env}, capture_output=True, text=True)

    assert done.returncode == 1
    assert done.stderr.startswith("Cannot generate clients/go/gen: it needs protoc-gen-go 1.28.1")
    assert "apt-get install protoc-gen-go protoc-gen-go-grpc" in done.stderr
    assert set(clone.rglob("*")) == before
