"""The decorators that compile kernels, and the cache that keeps them between runs.

Numba's own cache misses edits to a helper in another file, fails without a writable folder and trusts
damaged files. This one is keyed on the sources, carries a checksum, and falls back to compiling.
"""

# ruff: noqa: SLF001
import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding
import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from yomp._runtime import compile_listeners

_DIGEST_BYTES = 32
_SIBLING_IMPORT = re.compile(rb"^from yomp\.([\w.]+\.\w+) import", re.MULTILINE)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile an entry point that Python calls. It is cached, and runs without the GIL."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = _Cache(function)
    return dispatcher


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It may not allocate, which spares it reference counts."""
    return _internal(function)


def inline(function: Callable[..., Any]) -> Any:
    """Compile a small helper into each of its callers."""
    return _internal(function, forceinline=True)


def callback(function: Callable[..., Any], signature: Any, *, cache: bool = True) -> Any:
    """Compile a function that kernels call through its `.address`."""
    options = {"error_model": "numpy", "_nrt": not cache}
    compiled: Any = CFunc(function, (signature.args, signature.return_type), locals={}, options=options)
    if cache:
        compiled._cache = _Cache(function)
    compiled.compile()
    return compiled


def _internal(function: Callable[..., Any], **options: bool) -> Any:
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", _nrt=False, **wrappers, **options)(function)


class _Cache(NullCache):
    """One checksummed file per kernel and signature, written whole or not at all."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature):
            with contextlib.suppress(Exception):
                stored = path.read_bytes()
                payload = stored[_DIGEST_BYTES:]
                if hashlib.sha256(payload).digest() == stored[:_DIGEST_BYTES]:
                    rtsys.initialize(context)
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        for listener in compile_listeners:
            listener()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        payload = serialize.dumps(result._reduce())
        for path in self._paths(signature):
            partial = path.with_suffix(f".{uuid.uuid4().hex}")
            try:
                partial.write_bytes(hashlib.sha256(payload).digest() + payload)
                partial.replace(path)
                return
            except OSError:
                with contextlib.suppress(OSError):
                    partial.unlink()

    def _paths(self, signature: Any) -> list[Path]:
        module = self._function.__module__.removeprefix("yomp.")
        key = hashlib.sha256(f"{_platform()}{_source_digest(module)}{signature}".encode()).hexdigest()
        return [folder / f"{module}.{self._function.__name__}-{key[:24]}.bin" for folder in _folders()]


@functools.cache
def _source_digest(module: str) -> str:
    """A hash of a kernel module and of every module of yomp's that it imports, however indirectly."""
    source = Path(__file__).parents[1].joinpath(*module.split(".")).with_suffix(".py").read_bytes()
    imported = "".join(_source_digest(name.decode()) for name in _SIBLING_IMPORT.findall(source))
    return hashlib.sha256(source + imported.encode()).hexdigest()


@functools.cache
def _platform() -> str:
    """All else that machine code depends on: a home folder may be shared by unlike machines."""
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    processor = (llvmlite.binding.get_host_cpu_name(), numba.core.codegen.get_host_cpu_features())
    settings = (numba.config.CPU_NAME, numba.config.CPU_FEATURES, numba.config.BOUNDSCHECK, numba.config.OPT)
    return repr((versions, processor, settings))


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
