"""What holds from release to release."""

import runpy
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import pytest

import yomp

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture
def release_1():
    if not (folder := ROOT.parent / "shared" / "release-1").is_dir():
        pytest.skip("the record of release 1 is not at ../shared/release-1")
    return folder


def test_release_1_keeps_its_names_flags_answers_and_work_folders(release_1):
    finished = subprocess.run([sys.executable, release_1 / "check.py"], capture_output=True, text=True)
    assert (finished.returncode, finished.stdout[:8]) == (0, "0 broken"), finished.stdout + finished.stderr


def test_release_1s_work_folders_are_not_searched_again(release_1, here, cli):
    check = runpy.run_path(release_1 / "check.py")
    check["make_inputs"]()
    with tarfile.open(release_1 / "work-format-1.tar.gz") as archive:
        archive.extractall(filter="data")
    stored = {path: path.stat().st_mtime_ns for path in here.glob("work-*/**/*") if path.is_file()}
    for name, line in check["STORED"].items():
        cli(line, "--work-dir", name, "--nearest", f"{name}.npy")
    assert {path: path.stat().st_mtime_ns for path in here.glob("work-*/**/*") if path.is_file()} == stored


def test_the_linter_guards_every_private_attribute_of_a_terrain():
    lint = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["ruff"]["lint"]
    assert "SLF" in lint["select"]
    assert not set(dir(yomp.Terrain(friction=[[1]]))) & set(lint["flake8-self"]["extend-ignore-names"])
