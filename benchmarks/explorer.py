"""The explorer in Chromium: from a click or a move of the pointer until the frame that shows its answer is drawn."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from measuring import DATA, Row, optional

_STARTS, _MOVES = 7, 12  # the latter from each start
_TIMER = """() => {
  const show = yomp.view.show;
  let began, finish;
  yomp.view.show = (answer) => {
    const done = window.isWanted?.(answer) && finish;
    if (done) requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1000)));
    return show(answer);
  };
  window.expect = (type, isWanted) => {
    addEventListener(type, (event) => (began = event.timeStamp), { once: true, capture: true });
    Object.assign(window, { isWanted, seconds: new Promise((resolve) => (finish = resolve)) });
  };
}"""


@contextlib.contextmanager
def _server(*flags: object) -> Iterator[str]:
    command = [sys.executable, "-m", "yomp", "explore", "--no-browser", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _timed(page: Any, returns: bool) -> tuple[list[float], list[float]]:
    """Starts are among the trails, and goals anywhere on the raster."""
    rng, starts, moves = np.random.default_rng(0), [], []

    def pixel(cell: Any) -> list[float]:
        script = "(cell) => Object.values(yomp.view.map.latLngToContainerPoint(yomp.view.fromCell(cell)))"
        return page.evaluate(script, cell.tolist())

    page.get_by_label("There and back" if returns else "One way").check()
    for _ in range(_STARTS):
        page.get_by_label("Start", exact=True).check()
        page.evaluate("expect('click', (answer) => answer.shading)")
        with page.expect_response("**/widen", timeout=0):
            page.mouse.click(*pixel(rng.uniform((900, 900), (1300, 1600))))
            starts.append(page.evaluate("seconds"))
        for _ in range(_MOVES):
            page.evaluate("expect('pointermove', (answer) => answer.ways?.length)")
            page.mouse.move(*pixel(rng.uniform((20, 20), (1715, 2450))))
            moves.append(page.evaluate("seconds"))
        page.get_by_role("button", name="Clear").click()
    return starts, moves


def explorer() -> Iterator[Row]:
    dem, trails = DATA / "dem/adirondack.tif", DATA / "ways/adirondack.geojson"
    program, playwright = os.environ.get("CHROMIUM") or shutil.which("chromium"), optional("playwright.sync_api")
    if not (dem.exists() and program and playwright):
        return
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        for neighbours, returns in (("8", False), ("8", True), ("any", False)):
            with _server("--elevation", dem, "--ways", trails, "--neighbours", neighbours) as address:
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.goto(address)
                page.evaluate(_TIMER)
                case = f"{neighbours} neighbours{', there and back' * returns}"
                for work, times in zip(("A new start", "The route follows"), _timed(page, returns), strict=True):
                    median, slow = statistics.median(times), float(np.quantile(times, 0.9))
                    yield Row(f"{work}, {case}", "yomp, 90th percentile", median, slow, slow / median)
                page.close()
