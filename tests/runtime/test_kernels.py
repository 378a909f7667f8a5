"""Calling compiled code, and the arrays that it works on."""

import gc
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import yomp
from yomp._questions.kernels import UNWIND
from yomp._runtime import buffers

ROUTE = (
    "import sys, yomp; print(yomp.route(yomp.Terrain(friction=[[1, 3]]), (0, 0), (0, 1)).cost, 'numba' in sys.modules)"
)
UNWIND_ONE = """
import numpy, sys
from yomp._questions.kernels import UNWIND
chain = numpy.zeros(3, int)
UNWIND(numpy.array([2, 0, 1]), chain)
print(chain, "numba" in sys.modules)
"""

PROBE = """
from yomp._runtime.abi import IntegerVector
from yomp._runtime.compiler import kernel
from yomp._search.kernels import constant

@kernel
def probe(values: IntegerVector, index: int) -> int:
    return values[index] + constant.VALUE
"""
CALL_PROBE = """
import numpy
from yomp._runtime import kernel
kernel.compile_listeners.append(lambda: print("compiling", flush=True))
print(kernel.Kernel("_search.kernels.probe.probe")(numpy.array([7, 8])[:1], {}))
"""


def run(script, **settings):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | settings)


def test_a_search_never_loads_numba():
    assert run(ROUTE).stdout == "2.0 False\n"


def test_numbas_settings_do_not_reach_the_kernels(here):
    Path(".numba_config.yaml").write_text("disable_jit: 1\n")
    assert run(UNWIND_ONE, YOMP_CACHE_DIR="cache", NUMBA_DISABLE_JIT="1").stdout == "[0 2 1] False\n"
    assert list(Path("cache").iterdir())


def test_an_application_that_embeds_python_compiles_in_its_own_process(tmp_path):
    embedded = f"import sys; sys.executable = '/usr/bin/qgis'{UNWIND_ONE}"
    assert [run(embedded, YOMP_CACHE_DIR=str(tmp_path)).stdout for _ in range(2)] == [
        "[0 2 1] True\n",
        "[0 2 1] False\n",
    ]


def test_a_broken_numba_is_named(tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs another NumPy')")
    said = run(f"import sys; sys.path.insert(0, {str(tmp_path)!r}){UNWIND_ONE}", YOMP_CACHE_DIR=str(tmp_path)).stderr
    assert "Compiling failed" in said
    assert "Numba needs another NumPy" in said


def test_a_killed_compiler_is_one_line_and_not_no_route(here):
    np.save("f.npy", np.ones((9, 9)))
    words = [sys.executable, "-m", "yomp", "route", "--friction", "f.npy", "--from", "0,0", "--to", "8,8"]
    with subprocess.Popen(
        words, stderr=subprocess.PIPE, text=True, env=os.environ | {"YOMP_CACHE_DIR": "c"}
    ) as process:
        while not (compilers := [each for each in psutil.Process(process.pid).children() if "-P" in each.cmdline()]):
            assert process.poll() is None
        compilers[0].kill()
        _, said = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 3 and said.startswith("error: Compiling failed: its process was stopped")


def test_an_entry_is_used_only_while_all_its_source_is_unchanged(here):
    shutil.copytree(Path(yomp.__file__).parent, "yomp", ignore=shutil.ignore_patterns("__pycache__"))
    Path("yomp/_search/kernels/constant.py").write_text("VALUE = 1")
    Path("yomp/_search/kernels/probe.py").write_text(PROBE)
    Path("c").mkdir()
    old, foreign = (Path("c", name) for name in (f"_search.kernels.old.old-{'a' * 24}.bin", "notes.bin"))
    for path in (old, foreign):
        path.touch()
        os.utime(path, (0, 0))

    def probe(index=0, checks="0"):
        return run(CALL_PROBE.format(index), YOMP_CACHE_DIR="c", PYTHONDONTWRITEBYTECODE="1", YOMP_CHECK_BOUNDS=checks)

    assert [probe().stdout, probe().stdout] == ["compiling\n8\n", "8\n"]
    assert foreign.exists() and not old.exists()
    Path("yomp/_search/kernels/constant.py").write_text("VALUE = 2")
    assert probe(1).stdout == "compiling\n10\n"
    checked = probe(1, checks="1")
    assert checked.stdout == "compiling\n" and checked.returncode != 0


def test_ctrl_c_ends_the_compilers(tmp_path):
    settings = {"stderr": subprocess.PIPE, "env": os.environ | {"YOMP_CACHE_DIR": str(tmp_path)}}
    with subprocess.Popen([sys.executable, "-c", ROUTE], **settings) as process:
        while not any("yomp._runtime.compiler" in child.cmdline() for child in psutil.Process(process.pid).children()):
            assert process.poll() is None
        time.sleep(0.2)
        compilers = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert not any(child.is_running() for child in compilers)


@pytest.mark.parametrize("chain", [np.zeros(3), np.zeros((3, 1), np.int64), np.zeros(6, np.int64)[::2]])
def test_an_array_of_another_kind_is_refused(chain):
    with pytest.raises(TypeError, match="contiguous"):
        UNWIND(np.zeros(3, np.int64), chain)


def test_a_buffer_is_reused_only_when_no_view_of_it_is_left():
    def new():
        return buffers.padded_array((1000, 1001), np.float64)

    gc.collect()
    buffers._free.clear()
    first = new()
    address, corner = first.ctypes.data, first[:2, :2].view(np.int64)
    del first
    second = new()
    assert second.ctypes.data != address
    del corner
    assert new().ctypes.data == address
