"""On a first run, compile the tour solvers on a spare core while the search compiles on this one."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

from yomp._runtime import compile_listeners

# Enough sites to need every solver. Running it leaves them in the cache.
_EXERCISE = """
import numpy, yomp
points = numpy.random.default_rng(0).random((31, 2))
yomp.orienteer(numpy.hypot(*(points[:, None] - points).T), 1, 3, time_limit=0.5)
"""


@contextlib.contextmanager
def solvers_compiled_aside(wanted: bool) -> Iterator[None]:
    helpers: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if wanted and not helpers:
            with contextlib.suppress(OSError):
                quiet = subprocess.DEVNULL
                helpers.append(subprocess.Popen([sys.executable, "-P", "-c", _EXERCISE], stdout=quiet, stderr=quiet))

    compile_listeners.append(start)
    try:
        yield
    finally:
        compile_listeners.remove(start)
        for helper in helpers:
            helper.kill()
            helper.wait()
