"""Object code, kept between runs. An entry is keyed on its sources and the processor, and carries a checksum."""

import contextlib
import functools
import hashlib
import marshal
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from yomp._runtime.abi import Kind

_DIGEST_BYTES = 32
_OWN_IMPORT = re.compile(rb"\nfrom yomp\.([\w.]+) import")


class Entry(NamedTuple):
    code: bytes
    symbol: str
    parameters: tuple[Kind, ...]


def read(name: str) -> Entry | None:
    for path in _paths(name):
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
            if hashlib.sha256(stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
                return Entry(*marshal.loads(stored[_DIGEST_BYTES:]))
    return None


def write(name: str, entry: Entry) -> None:
    """Whole or not at all."""
    payload = marshal.dumps(tuple(entry))
    for path in _paths(name):
        partial = path.with_suffix(f".{os.urandom(8).hex()}")
        try:
            partial.write_bytes(hashlib.sha256(payload).digest() + payload)
            partial.replace(path)
            return
        except OSError:
            with contextlib.suppress(OSError):
                partial.unlink()


@functools.cache
def processor() -> tuple[str, str]:
    """Its name and features. Numba's settings for them count, so that other processors' code can be tested."""
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if name is None and features is None:
        with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every system
            features = llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), features or ""


def target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(*processor(), opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


def _paths(name: str) -> list[Path]:
    # A home folder may be shared by unlike machines. Object code needs no Numba, so its version does not count.
    platform = (sys.version_info[:2], llvmlite.__version__, llvm.get_process_triple(), processor())
    sources = _source_digest(name.rpartition(".")[0]), _source_digest("_runtime.compiler")
    key = hashlib.sha256(repr((platform, sources)).encode()).hexdigest()
    return [folder / f"{name}-{key[:24]}.bin" for folder in _folders()]


@functools.cache
def _source_digest(module: str) -> str:
    """A hash of a module and of every module of yomp's that it imports, however indirectly."""
    path = Path(__file__).parents[1] / module.replace(".", "/")
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    imported = "".join(_source_digest(name.decode()) for name in _OWN_IMPORT.findall(source))
    return hashlib.sha256(source + imported.encode()).hexdigest()


def folder() -> Path:
    """The one that can be written to."""
    return _folders()[-1]


@functools.cache
def _folders() -> list[Path]:
    """The cache folder, followed by a private temporary one if the first is not writable."""
    preferred = Path(os.path.expanduser(os.environ.get("YOMP_CACHE_DIR") or platformdirs.user_cache_dir("yomp", False)))  # noqa: PTH111
    with contextlib.suppress(OSError):
        preferred.mkdir(parents=True, exist_ok=True)
        if os.access(preferred, os.W_OK):
            return [preferred]
    with contextlib.suppress(OSError):
        user = os.getuid() if hasattr(os, "getuid") else 0
        fallback = Path(tempfile.gettempdir(), f"yomp-cache-{user}")
        fallback.mkdir(mode=0o700, exist_ok=True)
        # The cache holds code, so a folder that another user planted must not be read.
        if fallback.lstat().st_uid == user:
            return [preferred, fallback]
    return [preferred]
