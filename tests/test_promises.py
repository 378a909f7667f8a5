"""What holds from release to release."""

import runpy
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

RELEASES = Path(__file__).resolve().parent / "releases"


@pytest.mark.parametrize("release", ["release-1", "release-2"])
def test_a_release_keeps_its_names_flags_answers_and_stored_files(release):
    finished = subprocess.run([sys.executable, RELEASES / release / "check.py"], capture_output=True, text=True)
    assert (finished.returncode, finished.stdout[:8]) == (0, "0 broken"), finished.stdout + finished.stderr


def test_release_1s_work_folders_are_not_searched_again(here, cli):
    release_1 = RELEASES / "release-1"
    check = runpy.run_path(release_1 / "check.py")
    check["make_inputs"]()
    with tarfile.open(release_1 / "work-format-1.tar.gz") as archive:
        archive.extractall(filter="data")
    stored = {path: path.stat().st_mtime_ns for path in here.glob("work-*/**/*") if path.is_file()}
    for name, line in check["STORED"].items():
        cli(line, "--work-dir", name, "--nearest", f"{name}.npy")
    assert {path: path.stat().st_mtime_ns for path in here.glob("work-*/**/*") if path.is_file()} == stored
